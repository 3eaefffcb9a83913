#include "analysis/live/recent_steps.h"

#include <algorithm>

namespace foamscope::analysis::live {
namespace {

constexpr double window_s = 60;
constexpr std::uint64_t least_steps = 10;
constexpr std::uint64_t most_steps = 2000;

}  // namespace

// Shares, not seconds, so that a rank which lacks some of the span is not taken for a fast one.
std::optional<SlowestRank> slowest_of(const std::map<std::uint32_t, Load>& loads) {
    std::uint32_t slowest = 0;
    double largest = 0;
    double sum = 0;
    double ranks = 0;
    for (const auto& [rank, load] : loads) {
        if (load.wall_s > 0) {
            const double share = std::max(1 - load.mpi_s / load.wall_s, 0.0);
            slowest = share > largest ? rank : slowest;
            largest = std::max(largest, share);
            sum += share;
            ++ranks;
        }
    }
    if (ranks < 2 || sum <= 0) {
        return std::nullopt;
    }
    return SlowestRank{slowest, {}, std::max(largest / (sum / ranks) - 1, 0.0)};
}

void RecentSteps::add(const AddedSteps& added) {
    added.rows.for_each([&](std::uint32_t row) {
        const auto record = added.view.records().first + row;
        if (steps_.size() > most_steps && record < steps_.begin()->first) {
            return;
        }
        auto& [step, sums, ranks] = steps_[record];
        step = {added.view.time_index(row), added.view.time_value(row)};
        const double wall_s = seconds(added.view.at(format::Metric::wall_ns, row));
        const auto time = added.sums.time(row);
        sums.wall_s += wall_s;
        sums.time += time;
        for (std::size_t phase = 0; phase < format::phase_count; ++phase) {
            sums.phase_s[phase] += seconds(added.sums.phase_ns[phase][row]);
        }
        ranks.push_back(
            {added.origin.rank, static_cast<float>(wall_s), static_cast<float>(time.mpi_s)});
        // One more is kept, for the time at which the window begins.
        if (steps_.size() > most_steps + 1) {
            steps_.erase(steps_.begin());
        }
    });
}

std::optional<LastStep> RecentSteps::last() const {
    return steps_.empty() ? std::nullopt : std::optional(steps_.rbegin()->second.step);
}

std::optional<Pace> RecentSteps::pace() const {
    Pace pace;
    auto& total = pace.breakdown;
    std::map<std::uint32_t, Load> loads;
    double timed_s = 0;
    double simulated = 0;
    for (auto at = steps_.rbegin(); at != steps_.rend() && pace.steps < most_steps &&
                                    (pace.steps < least_steps || total.wall_s < window_s);
         ++at) {
        const auto& [step, sums, ranks] = at->second;
        const auto holders = static_cast<double>(ranks.size());
        ++pace.steps;
        total.wall_s += sums.wall_s / holders;
        total.time += sums.time / holders;
        for (std::size_t phase = 0; phase < format::phase_count; ++phase) {
            total.phase_s[phase] += sums.phase_s[phase] / holders;
        }
        for (const auto& one : ranks) {
            auto& load = loads[one.rank];
            load.wall_s += one.wall_s;
            load.mpi_s += one.mpi_s;
        }
        // A step that follows lost ones would be credited with their progress.
        if (const auto before = std::next(at);
            before != steps_.rend() && before->first + 1 == at->first) {
            timed_s += sums.wall_s / holders;
            simulated += step.time - before->second.step.time;
        }
    }
    if (total.wall_s <= 0) {
        return std::nullopt;
    }
    pace.steps_per_s = static_cast<double>(pace.steps) / total.wall_s;
    if (timed_s > 0) {
        pace.simulated_per_s = simulated / timed_s;
    }
    total.slowest = slowest_of(loads);
    return pace;
}

}  // namespace foamscope::analysis::live
