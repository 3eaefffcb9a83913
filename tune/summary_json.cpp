#include "analysis/render/json_values.h"
#include "tune/summary.h"

namespace foamscope::tune {
namespace {

using analysis::json::Json;
using analysis::json::list;
using analysis::json::or_null;
using analysis::json::text_or_null;

Json change_json(const Subject& subject, const Change& change) {
    const auto entry_json = [&](const Setting& setting) {
        return Json{{"file", setting.file},
                    {"entry", name_of(setting.path)},
                    {"from", text_or_null(value_at(subject.dictionaries.at(setting.file).values,
                                                   setting.path))},
                    {"to", or_null(setting.value)}};
    };
    return {{"kind", name_of(change.kind)},
            {"title", change.title},
            {"trial_speedup", change.trial_speedup},
            {"entries", list(change.settings, entry_json)},
            {"commands", change.commands}};
}

Json attempt_json(const Attempt& attempt) {
    constexpr std::array outcomes{"kept", "no_gain", "dropped", "rejected"};
    return {{"kind", name_of(attempt.kind)},
            {"title", attempt.title},
            {"outcome", outcomes[static_cast<std::size_t>(attempt.outcome)]},
            {"speedup", or_null(attempt.speedup)},
            {"cause", text_or_null(attempt.cause)}};
}

Json disagreement_json(const std::optional<Disagreement>& worst) {
    return worst ? Json{{"field", worst->field}, {"difference", worst->difference}} : Json();
}

Json confirmation_json(const Confirmation& runs) {
    return {{"ratio", runs.ratio.mean},
            {"low", runs.ratio.low},
            {"high", runs.ratio.high},
            {"steps", runs.steps},
            {"end_time", runs.end_time},
            {"whole_run", runs.is_whole_run},
            {"baseline_s", runs.baseline_s},
            {"tuned_s", runs.tuned_s},
            {"agreement", disagreement_json(runs.disagreement)}};
}

}  // namespace

std::string json_of(const Summary& summary) {
    constexpr std::array verdicts{"faster", "no_gain", "budget_too_small"};
    const auto& [options, subject, result, patch, spent_s, backup] = summary;
    auto notes = patch.notes;
    notes.insert(notes.end(), result.notes.begin(), result.notes.end());
    const Json json{
        {"schema", 1},
        {"case", subject.path.string()},
        {"ranks", subject.launch.ranks},
        {"start_time", subject.start.time},
        {"steady", subject.is_steady},
        {"verdict", verdicts[static_cast<std::size_t>(result.verdict)]},
        {"speedup", result.speedup()},
        {"changes", list(result.winner.changes(),
                         [&](const Change& each) { return change_json(summary.subject, each); })},
        {"patch", patch.diff},
        {"command", summary.command()},
        {"confirmation", result.confirmation ? confirmation_json(*result.confirmation) : Json()},
        {"agreement", disagreement_json(result.disagreement)},
        {"agreement_bound", options.agreement},
        {"trial_steps", result.trial_steps > 0 ? Json(result.trial_steps) : Json()},
        {"trials", list(result.attempts, attempt_json)},
        {"untried", list(result.untried,
                         [](const auto& each) {
                             return Json{{"kind", name_of(each.first)}, {"reason", each.second}};
                         })},
        {"budget_s", options.budget_s},
        {"spent_s", spent_s},
        {"backup", backup ? Json(backup->string()) : Json()},
        {"notes", notes}};
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace foamscope::tune
