#include "analysis/log/gaps.h"

#include <fmt/core.h>

#include "analysis/render/words.h"

namespace foamscope::analysis::logs {
namespace {

// The steps at the end of `before` that the next run computed again.
std::string repeated_steps(const Log& log, const LoggedRun& before, const LoggedRun& run) {
    if (run.count == 0 || before.program() != run.program() ||
        fact(before.header, "Case") != fact(run.header, "Case")) {
        return "";
    }
    const double time = log.steps[run.first].time;
    std::uint64_t steps = 0;
    while (steps < before.count && log.steps[run.first - 1 - steps].time >= time) {
        ++steps;
    }
    return steps == 0 ? ""
                      : fmt::format(
                            "went back to time {:g}, behind {} of the run before; they "
                            "are counted too",
                            time, counted(steps, "step"));
}

std::vector<std::string> gaps_of(const Log& log, const LoggedRun& run) {
    std::vector<std::string> gaps;
    if (!run.has_beginning) {
        gaps.emplace_back("has no header, so its start-up and its number of cores are unknown");
    }
    if (run.begins_at_zero && run.count > 0) {
        gaps.emplace_back("has start-up in its time, with too few timed steps to tell them apart");
    }
    if (run.count > 0 && !log.steps[run.first + run.count - 1].is_timed()) {
        gaps.emplace_back("has steps with no ExecutionTime line, whose time is unknown");
    }
    if (!run.has_ended) {
        gaps.push_back((run.failure.empty()
                            ? "has no end: it is still running, was killed, or its log is cut"
                            : "was " + fate_of(run)) +
                       (run.has_unfinished_step ? "; its unfinished step is left out" : ""));
    }
    return gaps;
}

}  // namespace

std::string fate_of(const LoggedRun& run) {
    return run.has_ended         ? "ended"
           : run.failure.empty() ? "no end"
                                 : fmt::format("stopped by {}", run.failure);
}

std::vector<std::string> gaps_of(const Log& log) {
    std::vector<std::string> sentences;
    const auto& runs = log.runs;
    if (runs.size() > 1) {
        sentences.push_back(
            fmt::format("the log holds {}, and the figures are their sums; the number of cores is "
                        "the last one's",
                        counted(runs.size(), "run")));
    }
    for (std::size_t index = 0; index < runs.size(); ++index) {
        auto gaps = gaps_of(log, runs[index]);
        gaps.insert(gaps.begin(),
                    index > 0 ? repeated_steps(log, runs[index - 1], runs[index]) : "");
        for (const auto& gap : gaps) {
            if (!gap.empty()) {
                sentences.push_back(runs.size() > 1 ? fmt::format("run {} {}", index + 1, gap)
                                                    : "the run " + gap);
            }
        }
    }
    return sentences;
}

}  // namespace foamscope::analysis::logs
