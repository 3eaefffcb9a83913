#include "analysis/trace/wait_sums.h"

#include <algorithm>
#include <utility>

#include "analysis/seconds.h"
#include "analysis/trace/causes.h"
#include "analysis/trace/replay.h"

namespace foamscope::analysis::trace {

WaitSums::WaitSums(const Profile& profile)
    : profile_(profile),
      measured_(std::max<std::size_t>(profile.scopes.size(), 1)),
      traced_scopes_s_(measured_.size()) {
    for (const auto& [number, rank] : profile.ranks) {
        for (std::size_t scope = 0; scope < rank.scopes.size(); ++scope) {
            const auto& time = rank.scopes[scope];
            auto& measured = measured_[scope];
            measured.all_s += time.total_s();
            if (time.compute_s + time.io_s > measured.most_work_s) {
                measured.most_work_s = time.compute_s + time.io_s;
                measured.busiest = number;
            }
            if (time.total_s() > 0 && time.mpi_s < measured.least_mpi_s) {
                measured.least_mpi_s = time.mpi_s;
                measured.least_waiting = number;
            }
        }
    }
}

// By time and not by count, or one traced step with a long stall would stand for many.
double WaitSums::weight_of(const Episode& episode, double length_s) {
    const auto from = std::exchange(next_window_, episode.last_window + 1);
    double stands_for_s = 0;
    if (episode.of_steps) {
        const auto& series = profile_.series;
        for (auto step = std::ranges::lower_bound(series, from, {}, &StepSums::record);
             step != series.end() && step->record <= episode.last_window; ++step) {
            stands_for_s += step->mean.total_s();
        }
        // What follows the last step happens once.
        const bool has_step = !series.empty() && episode.first_window <= series.back().record;
        stands_for_s = has_step ? stands_for_s : 0;
    } else if (coverage_.windows > 0) {
        stands_for_s = static_cast<double>(next_window_ - from) * format::window_ns * 1e-9;
    }
    return std::max(stands_for_s / length_s, 1.0);
}

std::vector<std::uint16_t> WaitSums::number_calls(const Episode& episode) {
    std::vector<std::uint16_t> numbers;
    for (const auto& name : episode.names) {
        const auto number = std::ranges::find(calls_, name) - calls_.begin();
        if (number == std::ssize(calls_)) {
            calls_.push_back(name);
        }
        numbers.push_back(static_cast<std::uint16_t>(number));
    }
    return numbers;
}

void WaitSums::add(const Episode& episode, const Lane& lane, double weight,
                   const std::vector<std::uint16_t>& call_numbers) {
    auto& sums = ranks_[lane.rank];
    for_each_segment(lane, lane.begin_ns, lane.end_ns, [&](const Segment& segment) {
        traced_scopes_s_[segment.scope] += weight * segment.length_s();
        return true;
    });
    std::vector<Blame> blames;
    for (const auto& call : lane.calls) {
        const double time_s = seconds(call.end_ns - call.begin_ns);
        mpi_s_ += time_s;
        if (!call.is_matched) {
            continue;
        }
        matched_s_ += time_s;
        sums.matched_s[{call.scope, call_numbers[call.name]}] += weight * time_s;
        if (call.wait_ns == 0) {
            continue;
        }
        blame_wait(episode, call, blames);
        for (const auto& blame : blames) {
            sums.waits_s[{call.scope, episode.lanes[blame.lane].rank, blame.scope,
                          call_numbers[call.name], call.wait_kind}] += weight * blame.time_s;
        }
    }
}

void WaitSums::add(const Episode& episode) {
    double length_s = 0;
    for (const auto& lane : episode.lanes) {
        length_s +=
            seconds(lane.end_ns - lane.begin_ns) / static_cast<double>(episode.lanes.size());
    }
    if (length_s <= 0) {
        return;
    }
    const double weight = weight_of(episode, length_s);
    coverage_.windows += episode.last_window - episode.first_window + 1;
    traced_s_ += length_s;
    weighted_s_ += weight * length_s;
    lost_s_ += weight * std::min(seconds(time_lost_to_transfer(episode)), length_s);
    between_hosts_s_ += weight * std::min(seconds(time_lost_between_hosts(episode)), length_s);
    price_fit_.add(episode, weight);
    transfer_sums_.add(episode, profile_, weight);
    const auto call_numbers = number_calls(episode);
    for (const auto& lane : episode.lanes) {
        coverage_.events += lane.calls.size() + lane.scopes.size() - 1;
        if (profile_.ranks.contains(lane.rank)) {
            add(episode, lane, weight, call_numbers);
        }
    }
    for_each_critical_segment(episode, [&](const Lane& lane, const Segment& segment) {
        critical_s_[{segment.scope, lane.rank}][segment.call == nullptr ? 0 : 1] +=
            weight * segment.length_s();
    });
}

}  // namespace foamscope::analysis::trace
