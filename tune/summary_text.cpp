#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/numbers.h"
#include "analysis/render/words.h"
#include "tune/residuals.h"
#include "tune/summary.h"

namespace foamscope::tune {
namespace {

namespace doc = analysis::document;
using analysis::counted;
using analysis::duration;

std::string evidence_of(const Summary& summary) {
    const auto& runs = *summary.result.confirmation;
    return fmt::format(
        "{} of {} ({}) took {} against {}; the ratio's 95% interval is {:.2f} to {:.2f}.",
        counted(runs.tuned_s.size(), "fresh pair"), runs.is_whole_run ? "whole runs" : "runs",
        counted(runs.steps, "step"), duration(analysis::rules::median(runs.tuned_s)),
        duration(analysis::rules::median(runs.baseline_s)), runs.ratio.low, runs.ratio.high);
}

doc::Paragraph verdict_of(const Summary& summary) {
    const auto& result = summary.result;
    if (result.verdict == Verdict::faster) {
        return {fmt::format("{:.2f} times as fast. {}", result.speedup(), evidence_of(summary)),
                doc::Tone::good};
    }
    if (result.verdict == Verdict::budget_too_small) {
        return {
            fmt::format(
                "No gain is confirmed: a budget of {} is too small for this case. Raise --budget.",
                duration(summary.options.budget_s)),
            doc::Tone::warning};
    }
    return {result.confirmation
                ? "No gain beyond noise. With the best changes, " + evidence_of(summary)
                : "No gain: nothing that was tried is both faster and as accurate."};
}

std::string checks_of(const Summary& summary) {
    std::string text = "Tolerances, schemes, physics and time step are the same. ";
    if (summary.subject.is_steady) {
        return text + fmt::format(
                          "It converges no worse: it met residualControl, or else no residual "
                          "ended over {} times the baseline's, nor their mean over {} times.",
                          worst_residual_factor, mean_residual_factor);
    }
    if (const auto& worst = summary.result.disagreement) {
        text += fmt::format(
            "After {}, the field that differed most from the baseline's was {}, by {}; the "
            "bound is {}.",
            counted(summary.result.trial_steps, "step"), worst->field,
            percentage(worst->difference), percentage(summary.options.agreement));
    }
    if (const auto& worst = summary.result.confirmation->disagreement) {
        text += fmt::format(" After {} it was {}, by {}{}.",
                            counted(summary.result.confirmation->steps, "step"), worst->field,
                            percentage(worst->difference),
                            worst->difference > summary.options.agreement
                                ? ": this flow amplifies small differences. If that matters, tune "
                                  "with --only memory,binding,write"
                                : "");
    }
    return text;
}

void add_changes(const Summary& summary, std::vector<doc::Part>& parts) {
    const auto& winner = summary.result.winner;
    doc::Table table{"lr", {"Change", "In its trial"}};
    std::string commands;
    for (const auto& change : winner.changes()) {
        table.rows.push_back({change.title, fmt::format("{:.2f}x", change.trial_speedup)});
        for (const auto& command : change.commands) {
            if (const auto earlier = commands.find(command + "\n"); earlier != std::string::npos) {
                commands.erase(earlier, command.size() + 1);
            }
            commands += command + "\n";
        }
    }
    parts.emplace_back(std::move(table));
    parts.emplace_back(doc::Paragraph{checks_of(summary)});
    if (!summary.patch.diff.empty()) {
        auto diff = summary.patch.diff;
        std::erase(diff, '\r');
        parts.emplace_back(analysis::Change{"The patch", diff});
    }
    if (!commands.empty()) {
        parts.emplace_back(analysis::Change{
            "For your Allrun, after meshing; on a case with results, use --apply instead",
            commands});
    }
    if (!winner.flags().empty() || !winner.wrapper().empty()) {
        parts.emplace_back(
            analysis::Change{"The whole gain needs this command", command_line(summary.command())});
    }
    if (summary.backup) {
        parts.emplace_back(
            analysis::Change{"Applied. To undo it", command_line({*summary.backup / "restore"})});
    } else if (!summary.patch.diff.empty() || !commands.empty()) {
        parts.emplace_back(doc::Paragraph{
            "The case is unchanged. --apply makes these changes, and keeps a backup."});
    }
}

std::string tally_of(const Summary& summary) {
    const auto& attempts = summary.result.attempts;
    auto text = fmt::format("{} tried in {}: {} rejected, {} dropped early.",
                            counted(attempts.size(), "change"), duration(summary.spent_s),
                            std::ranges::count(attempts, Outcome::rejected, &Attempt::outcome),
                            std::ranges::count(attempts, Outcome::dropped, &Attempt::outcome));
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& [kind, reason] : summary.result.untried) {
        by_reason[reason].emplace_back(name_of(kind));
    }
    for (const auto& [reason, kinds] : by_reason) {
        text += fmt::format(" Not {}: {}.", analysis::listed(kinds, " or "), reason);
    }
    return text;
}

}  // namespace

doc::Document document_of(const Summary& summary) {
    const auto& subject = summary.subject;
    doc::Document document{
        fmt::format("{} on {}: {}, tuned from time {}", subject.launch.solver.front(),
                    subject.path.filename().string(), counted(subject.launch.ranks, "rank"),
                    subject.start.name),
        {verdict_of(summary)}};
    if (summary.result.verdict == Verdict::faster) {
        add_changes(summary, document.parts);
    }
    for (const auto* notes : {&summary.patch.notes, &summary.result.notes}) {
        for (const auto& note : *notes) {
            document.parts.emplace_back(doc::Paragraph{note});
        }
    }
    document.parts.emplace_back(doc::Paragraph{tally_of(summary), doc::Tone::faint});
    return document;
}

}  // namespace foamscope::tune
