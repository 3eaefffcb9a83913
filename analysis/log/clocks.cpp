#include "analysis/log/clocks.h"

#include <algorithm>
#include <functional>

#include "analysis/findings/numbers.h"

namespace foamscope::analysis::logs {
namespace {

using StepAt = std::deque<LoggedStep>::iterator;

// The difference of two readings of ClockTime is wrong by less than this.
constexpr double tick_s = 1;
// Over such a span, that is 5%.
constexpr double span_s = 20;

// ClockTime is exact enough for such a step, and its time off the CPU is its own.
bool stands_alone(const LoggedStep& step) { return step.wall_s >= step.cpu_s + 3 * tick_s; }

// `owed_s` is what ClockTime has counted and no step has been given. Returns whether it was used.
bool settle_span(const StepAt& begin, const StepAt& end, double& owed_s) {
    double cpu_s = 0;
    for (auto step = begin; step != end; ++step) {
        cpu_s += step->cpu_s;
        owed_s += step->wall_s;
    }
    const bool differs = std::abs(owed_s - cpu_s) > tick_s;
    const double wall_s = differs ? std::max(owed_s, 0.0) : cpu_s;
    for (auto step = begin; step != end; ++step) {
        step->wall_s = static_cast<float>(cpu_s > 0 ? wall_s * step->cpu_s / cpu_s
                                                    : rules::ratio(wall_s, end - begin));
    }
    owed_s -= wall_s;
    return differs;
}

WallClock settle_spans(StepAt begin, const StepAt& end) {
    auto clock = WallClock::execution_time;
    double owed_s = 0;
    while (begin != end) {
        auto last = begin;
        double length_s = last->wall_s;
        while (last + 1 != end && length_s < span_s && !stands_alone(*last) &&
               !stands_alone(last[1])) {
            length_s += (++last)->wall_s;
        }
        clock = settle_span(begin, last + 1, owed_s) ? WallClock::scaled : clock;
        begin = last + 1;
    }
    return clock;
}

// No line says when the first step began, so it is taken to be like the next few.
void split_first_step(LoggedRun& run, const StepAt& first, const StepAt& end) {
    const std::vector next(first + 1, first + std::min<std::ptrdiff_t>(end - first, 9));
    const auto mean = [&](auto LoggedStep::*value) {
        return rules::spread_of(next, [&](const auto& step) { return step.*value; }).mean();
    };
    const double work =
        std::max(rules::ratio(first->iterations, mean(&LoggedStep::iterations)), 1.0);
    const auto typical = [&](float LoggedStep::*time) {
        // A median of steps that are shorter than the clock's tick would be 0.
        const double median = rules::median_of(next, [&](const auto& step) { return step.*time; });
        return static_cast<float>(work * (median > 0 ? median : mean(time)));
    };
    const float whole_s = first->wall_s;
    first->cpu_s = std::min(first->cpu_s, typical(&LoggedStep::cpu_s));
    first->wall_s = std::min(whole_s, typical(&LoggedStep::wall_s));
    if (run.has_beginning) {
        run.startup_s = whole_s - first->wall_s;
    }
}

}  // namespace

void settle_clocks(LoggedRun& run, std::deque<LoggedStep>& steps) {
    const auto begin = steps.begin() + static_cast<std::ptrdiff_t>(run.first);
    // Only the steps after the last reading are untimed.
    const auto end = std::find_if_not(begin, begin + static_cast<std::ptrdiff_t>(run.count),
                                      std::mem_fn(&LoggedStep::is_timed));
    const auto rest = run.begins_at_zero && begin != end ? begin + 1 : begin;
    if (run.has_fine_clock) {
        run.clock = WallClock::clock_time;
    } else {
        settle_spans(begin, rest);
        run.clock = settle_spans(rest, end);
    }
    if (rest != begin && rest != end) {
        split_first_step(run, begin, end);
        run.begins_at_zero = false;
    }
    for (auto step = begin; step != end; ++step) {
        run.wall_s += step->wall_s;
        run.cpu_s += step->cpu_s;
    }
}

}  // namespace foamscope::analysis::logs
