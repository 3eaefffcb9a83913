#include "analysis/render/json_values.h"
#include "cli/map/outcome.h"

namespace foamscope::cli::map {
namespace {

using analysis::json::joined;
using analysis::json::Json;
using analysis::json::list;
using analysis::json::or_null;
using analysis::json::text_or_null;

Json quality_json(const mapping::Quality& quality) {
    return {{"cost", quality.cost},
            {"cut", quality.cut},
            {"mean_dilation", quality.mean_dilation},
            {"max_dilation", quality.max_dilation},
            {"congestion", quality.congestion},
            {"load_balance", quality.load_balance}};
}

Json trial_json(const Trial& trial) {
    return joined({{"strategy", trial.strategy}, {"time_s", trial.time_s}},
                  quality_json(trial.quality));
}

Json traffic_json(const Outcome& outcome) {
    const auto& input = outcome.input;
    return {{"path", input.path},
            {"by", name_of(input.unit)},
            {"ranks", input.traffic.size()},
            {"edges", input.traffic.edge_count()},
            {"volume", outcome.trials.present.volume},
            {"basis", text_or_null(input.basis)}};
}

Json level_json(const mapping::Level& level) {
    return {{"name", level.name}, {"distance", level.distance}, {"groups", level.group.back() + 1}};
}

Json machine_json(const Target& target) {
    const auto& machine = target.machine;
    return {{"sources", target.sources},
            {"slots", machine.size()},
            {"hosts", machine.hosts.empty() ? Json() : Json(machine.hosts)},
            {"levels", list(machine.levels, level_json)}};
}

Json ranks_json(const mapping::Machine& machine, const mapping::Placement& placement) {
    if (machine.hosts.empty()) {
        return nullptr;
    }
    auto all = Json::array();
    for (const auto index : placement) {
        const auto& slot = machine.slots[index];
        all.push_back({{"rank", all.size()},
                       {"host", machine.hosts[slot.host]},
                       {"core", slot.core},
                       {"cpus", slot.cpus.empty() ? Json() : Json(slot.cpus)}});
    }
    return all;
}

Json verdict_json(const Verdict& verdict) {
    return {
        {"time_s", or_null(verdict.time_s)}, {"between_hosts_s", or_null(verdict.between_hosts_s)},
        {"run_s", or_null(verdict.run_s)},   {"reason", verdict.reason},
        {"summary", verdict.summary},        {"basis", text_or_null(verdict.basis)}};
}

Json output_json(const Output& output) {
    const Json renumbered{{"case", output.new_case}, {"numbers", output.new_numbers}};
    return {{"launcher", output.launcher == nullptr ? Json() : Json(output.launcher->name)},
            {"files", output.files},
            {"renumbered", output.new_case.empty() ? Json() : renumbered},
            {"written", output.is_written},
            {"commands", output.commands}};
}

}  // namespace

std::string json_of(const Outcome& outcome) {
    const auto& [input, target, search, trials, verdict, output, notes] = outcome;
    const Json present{{"source", target.job ? "capture" : "linear"},
                       {"placement", target.present}};
    Json rest{{"seed", search.seed},
              {"effort", name_of(search.effort)},
              {"placement", trials.chosen.placement},
              {"ranks", ranks_json(target.machine, trials.chosen.placement)},
              {"present", joined(present, quality_json(trials.present))},
              {"compare", search.compares ? list(trials.compared, trial_json) : Json()},
              {"saving", verdict_json(verdict)},
              {"traffic", traffic_json(outcome)},
              {"machine", machine_json(target)},
              {"notes", notes}};
    const auto all = joined(joined({{"schema", 1}}, trial_json(trials.chosen)),
                            joined(std::move(rest), output_json(output)));
    return all.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace foamscope::cli::map
