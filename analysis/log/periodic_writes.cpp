// No line of a log announces a write, but slow steps at even intervals give them away.
#include <algorithm>
#include <functional>

#include "analysis/log/rules.h"

namespace foamscope::analysis::logs {
namespace {

struct SlowStep {
    double number = 0;
    double time = 0;
    double length = 0;  ///< In simulated time.
    double excess_s = 0;
    double off_cpu_s = 0;
};

std::optional<SlowStep> slow_step(const Log& log, const LoggedRun& run, std::size_t index) {
    // Beyond what rounding to 0.01 s can do.
    constexpr double least_excess_s = 0.025;
    constexpr std::size_t reach = 4;
    const auto& step = log.steps[index];
    const auto& before = log.steps[index - 1];
    if (!(step.wall_s > before.wall_s + least_excess_s) || step.cells != before.cells) {
        return std::nullopt;
    }
    std::vector<LoggedStep> around;
    for (auto at = std::max(index, run.first + reach) - reach;
         at < std::min(index + reach + 1, run.first + run.count); ++at) {
        if (at != index && log.steps[at].is_timed()) {
            around.push_back(log.steps[at]);
        }
    }
    const double usual_s = rules::median_of(around, std::mem_fn(&LoggedStep::wall_s));
    const double usual_cpu_s = rules::median_of(around, std::mem_fn(&LoggedStep::cpu_s));
    const double work = rules::ratio(
        step.iterations, rules::median_of(around, std::mem_fn(&LoggedStep::iterations)));
    const double excess_s = step.wall_s - usual_s * std::max(work, 1.0);
    if (excess_s < std::max(least_excess_s, usual_s / 2)) {
        return std::nullopt;
    }
    return SlowStep{static_cast<double>(step.number), step.time, step.time - before.time, excess_s,
                    std::max(excess_s - std::max(step.cpu_s - usual_cpu_s, 0.0), 0.0)};
}

struct Rhythm {
    double interval = 0;
    std::vector<SlowStep> steps = {};
};

// The slow steps that lie one usual interval from the next or the last. No steps, unless those
// are most of the slow ones, and go on through most of `span`.
Rhythm rhythm_of(const std::vector<SlowStep>& slow, double SlowStep::*place, double span) {
    std::vector<double> gaps;
    for (std::size_t index = 1; index < slow.size(); ++index) {
        gaps.push_back(slow[index].*place - slow[index - 1].*place);
    }
    Rhythm rhythm{rules::median(gaps)};
    const auto is_usual = [&](std::size_t gap) {
        const double slack =
            place == &SlowStep::number || gap >= gaps.size() ? 0 : slow[gap + 1].length;
        return gap < gaps.size() &&
               std::abs(gaps[gap] - rhythm.interval) <= std::min(slack, rhythm.interval / 20);
    };
    for (std::size_t index = 0; index < slow.size(); ++index) {
        if (is_usual(index) || (index > 0 && is_usual(index - 1))) {
            rhythm.steps.push_back(slow[index]);
        }
    }
    const auto found = static_cast<double>(rhythm.steps.size());
    const bool is_even = found >= 3 && found >= 0.6 * static_cast<double>(slow.size()) &&
                         found * rhythm.interval >= 0.6 * span && rhythm.interval <= span;
    return is_even ? rhythm : Rhythm();
}

}  // namespace

double periodic_writes(rules::Review& review, const Log& log) {
    const auto& run = log.main_run();
    std::vector<SlowStep> slow;
    for (auto index = run.first + 1; index < run.first + run.count; ++index) {
        if (const auto step = slow_step(log, run, index)) {
            slow.push_back(*step);
        }
    }
    auto rhythm = rhythm_of(slow, &SlowStep::number, static_cast<double>(run.count));
    const bool is_by_time = rhythm.steps.empty();
    if (is_by_time) {
        const double span = log.steps[run.first + run.count - 1].time - log.steps[run.first].time;
        rhythm = rhythm_of(slow, &SlowStep::time, span);
    }
    if (rhythm.steps.empty()) {
        return 0;
    }
    const double cost_s = rules::spread_of(rhythm.steps, std::mem_fn(&SlowStep::excess_s)).sum;
    const double factor = rules::round_factor(rules::ratio(cost_s, 0.03 * (run.wall_s - cost_s)),
                                              static_cast<double>(rhythm.steps.size()));
    const auto interval = is_by_time ? fmt::format("{:.3g} of simulated time", rhythm.interval)
                                     : rules::whole_number(rhythm.interval) + " steps";

    rules::Proposal proposal("write-cost", rules::everyone);
    proposal.details["cause"] = "periodic";
    proposal.title = "Slow steps come at even intervals, as they do when results are written.";
    proposal.action =
        fmt::format("Write the results {:g} times less often, and in binary.", factor);
    proposal.evidence = fmt::format(
        "{}, one in every {}, took longer than their neighbours by {}. A log does not say what "
        "they did: a function object would look the same.",
        counted(rhythm.steps.size(), "step"), interval, review.cost(cost_s));
    proposal.change = {
        "system/controlDict",
        fmt::format("writeFormat binary;\nwriteControl {};\nwriteInterval {:g};",
                    is_by_time ? "adjustableRunTime" : "timeStep", rhythm.interval * factor)};
    proposal.advice = fmt::format(
        "If that is the interval of writing: {}. That keeps fewer times: see that endTime is still "
        "one of them.",
        rules::append_to(proposal.change.where, proposal.change.text));
    proposal.gain_s = cost_s * (1 - 1 / factor);
    proposal.basis = "The extra time of those steps goes with their number.";
    if (!review.add(std::move(proposal))) {
        review.rule_out(
            "write-cost", rules::everyone,
            fmt::format("Writing less would gain little: the slow steps, one in every {}, "
                        "add {} to the run.",
                        interval, rules::share(cost_s, review.wall_s)));
        return 0;
    }
    return rules::spread_of(rhythm.steps, std::mem_fn(&SlowStep::off_cpu_s)).sum;
}

}  // namespace foamscope::analysis::logs
