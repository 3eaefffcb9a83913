#include "analysis/trace/wait_sums.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/trace/causes.h"
#include "analysis/trace/replay.h"

namespace foamscope::analysis::trace {
namespace {

constexpr double least_s = 1e-15;
// MPI time beyond this multiple of what the traces predict is of a kind that they have not seen.
constexpr double max_surprise = 3;

WaitKind usual_wait_in(std::string_view call) {
    const auto has = [&](std::string_view part) { return call.find(part) != std::string::npos; };
    if (has("Wait") || has("Test") || has("ecv") || has("robe")) {
        return WaitKind::late_sender;
    }
    if (has("end")) {
        return WaitKind::late_receiver;
    }
    return has("Bcast") || has("Scatter") ? WaitKind::late_broadcast : WaitKind::collective;
}

double seconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; }

// Keeps the largest states in a heap whose front is the smallest.
void keep_if_large(std::vector<WaitState>& states, double time_s, auto make_state) {
    if (states.size() == Waits::max_states) {
        if (time_s <= states.front().time_s) {
            return;
        }
        std::ranges::pop_heap(states, std::greater(), &WaitState::time_s);
        states.pop_back();
    }
    states.push_back(make_state());
    std::ranges::push_heap(states, std::greater(), &WaitState::time_s);
}

// The traces split each scope's time among calls only roughly, and a call's own time is exact.
void bound_calls(const Profile& profile, Waits& waits) {
    std::erase_if(waits.calls,
                  [&](const auto& call) { return !profile.calls.contains(call.first); });
    for (const auto& [name, sums] : profile.calls) {
        auto& call = waits.calls[name];
        const double found_s = std::accumulate(call.kind_s.begin(), call.kind_s.end(), 0.0);
        call.wait_s = std::min(found_s, sums.time_s);
        call.transfer_s = sums.time_s - call.wait_s;
        for (auto& time_s : call.kind_s) {
            time_s *= found_s > 0 ? call.wait_s / found_s : 0;
        }
    }
}

}  // namespace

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

// Writing, and function objects that do their work now and then, can fall between the traced steps.
bool WaitSums::is_well_traced(std::size_t scope) const {
    constexpr double least_part = 0.1;
    double wall_s = 0;
    if (!profile_.ranks.empty()) {
        wall_s = profile_.ranks.begin()->second.usage.wall_s;
    }
    return scope == 0 ||
           traced_scopes_s_[scope] * wall_s >= least_part * measured_[scope].all_s * weighted_s_;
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

void WaitSums::add(const Episode& episode, const Lane& lane, double weight) {
    auto& sums = ranks_[lane.rank];
    for_each_segment(lane, lane.begin_ns, lane.end_ns, [&](const Segment& segment) {
        traced_scopes_s_[segment.scope] += weight * segment.length_s();
        return true;
    });
    std::vector<Blame> blames;
    std::vector<std::uint16_t> numbers;
    for (const auto& name : episode.names) {
        const auto number = std::ranges::find(calls_, name) - calls_.begin();
        if (number == std::ssize(calls_)) {
            calls_.push_back(name);
        }
        numbers.push_back(static_cast<std::uint16_t>(number));
    }
    for (const auto& call : lane.calls) {
        const double time_s = seconds(call.end_ns - call.begin_ns);
        mpi_s_ += time_s;
        if (!call.is_matched) {
            continue;
        }
        matched_s_ += time_s;
        sums.matched_s[{call.scope, numbers[call.name]}] += weight * time_s;
        if (call.wait_ns == 0) {
            continue;
        }
        blame_wait(episode, call, blames);
        for (const auto& blame : blames) {
            sums.waits_s[{call.scope, episode.lanes[blame.lane].rank, blame.scope,
                          numbers[call.name], call.wait_kind}] += weight * blame.time_s;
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
    for (const auto& lane : episode.lanes) {
        coverage_.events += lane.calls.size() + lane.scopes.size() - 1;
        if (profile_.ranks.contains(lane.rank)) {
            add(episode, lane, weight);
        }
    }
    for_each_critical_segment(episode, [&](const Lane& lane, const Segment& segment) {
        critical_s_[{segment.scope, lane.rank}][segment.call == nullptr ? 0 : 1] +=
            weight * segment.length_s();
    });
}

std::vector<WaitSums::ScopeFit> WaitSums::fit_scopes(std::uint32_t number,
                                                     const std::vector<double>& by_call) const {
    const auto& rank = profile_.ranks.at(number);
    std::vector<double> traced_s(rank.scopes.size());
    auto fitted_s = traced_s;
    for (const auto& [where, time_s] : ranks_.at(number).matched_s) {
        if (where.first < traced_s.size()) {
            traced_s[where.first] += time_s;
            fitted_s[where.first] += time_s * by_call[where.second];
        }
    }
    const double most = max_surprise * std::max(rank.usage.wall_s / weighted_s_, 1.0);
    std::vector<ScopeFit> fits(traced_s.size());
    for (std::size_t scope = 0; scope < fits.size(); ++scope) {
        const double measured_s = rank.scopes[scope].mpi_s;
        const double seen_s = std::min(measured_s, most * traced_s[scope]);
        fits[scope] = {fitted_s[scope] > least_s ? seen_s / fitted_s[scope] : 0,
                       measured_s - seen_s};
    }
    return fits;
}

// Iterative proportional fitting. Without it, a call that is made once, such as the last barrier,
// would count as often as the step that it was traced in.
WaitSums::Fit WaitSums::fit_calls() const {
    Fit fit{std::vector<double>(calls_.size(), 1), {}, {}};
    for (int round = 0; round < 12; ++round) {
        std::vector<double> fitted_s(calls_.size());
        for (const auto& [number, sums] : ranks_) {
            const auto scopes = fit_scopes(number, fit.by_call);
            for (const auto& [where, time_s] : sums.matched_s) {
                fitted_s[where.second] +=
                    where.first < scopes.size() ? time_s * scopes[where.first].factor : 0;
            }
        }
        for (const auto& [name, measured] : profile_.calls) {
            const auto call =
                static_cast<std::size_t>(std::ranges::find(calls_, name) - calls_.begin());
            fit.unseen_s[name] = measured.time_s;
            if (call < calls_.size() && fitted_s[call] > least_s) {
                fit.unseen_s[name] =
                    std::max(measured.time_s - fitted_s[call] * fit.by_call[call], 0.0);
                fit.by_call[call] =
                    std::clamp(measured.time_s / fitted_s[call], 1e-6, max_surprise);
            }
        }
    }
    const auto most =
        std::ranges::max_element(fit.unseen_s, {}, [](auto& call) { return call.second; });
    fit.unseen_kind =
        most == fit.unseen_s.end() ? WaitKind::late_sender : usual_wait_in(most->first);
    return fit;
}

double WaitSums::extend_rank(std::uint32_t number, const Fit& fit, Waits& waits) const {
    const auto& rank = profile_.ranks.at(number);
    const auto scopes = fit_scopes(number, fit.by_call);
    auto& own = waits.ranks[number];
    const auto charge = [&](const Key& key, const std::string& call, double time_s) {
        own.wait_s = std::min(own.wait_s + time_s, rank.usage.time.mpi_s);
        own.kind_s[static_cast<std::size_t>(key.kind)] += time_s;
        waits.scopes[key.scope].wait_s += time_s;
        waits.scopes[key.culprit_scope].caused_s += time_s;
        if (const auto found = waits.ranks.find(key.culprit); found != waits.ranks.end()) {
            found->second.caused_s += time_s;
        }
        keep_if_large(waits.states, time_s, [&] {
            return WaitState{key.kind,          number, call, key.scope, key.culprit,
                             key.culprit_scope, time_s};
        });
    };
    for (const auto& [key, traced_s] : ranks_.at(number).waits_s) {
        const double time_s = key.scope < scopes.size()
                                  ? traced_s * scopes[key.scope].factor * fit.by_call[key.call]
                                  : 0;
        charge(key, calls_[key.call], time_s);
        waits.calls[calls_[key.call]].kind_s[static_cast<std::size_t>(key.kind)] += time_s;
    }
    // Outside the traces, the rank with the least MPI time in a scope is the one that came last.
    double unseen_s = 0;
    for (std::uint32_t scope = 0; scope < scopes.size(); ++scope) {
        const auto& measured = measured_[scope];
        const double time_s =
            std::min(scopes[scope].unseen_s, rank.scopes[scope].mpi_s - measured.least_mpi_s);
        if (time_s > 0) {
            charge({scope, measured.least_waiting, scope, 0, fit.unseen_kind}, "(not traced)",
                   time_s);
            unseen_s += time_s;
        }
    }
    return unseen_s;
}

void WaitSums::extend_critical_path(double wall_s, Waits& waits) const {
    auto parts_s = critical_s_;
    for (auto& [where, times_s] : parts_s) {
        const auto scope = where.first;
        const bool counts = is_well_traced(scope) && traced_scopes_s_[scope] > least_s;
        for (auto& time_s : times_s) {
            time_s *= counts ? measured_[scope].all_s / traced_scopes_s_[scope] : 0;
        }
    }
    for (std::uint32_t scope = 0; scope < measured_.size(); ++scope) {
        if (!is_well_traced(scope)) {
            parts_s[{scope, measured_[scope].busiest}][0] = measured_[scope].most_work_s;
        }
    }
    double all_s = least_s;
    for (const auto& [where, times_s] : parts_s) {
        all_s += times_s[0] + times_s[1];
    }
    for (const auto& [where, times_s] : parts_s) {
        const double time_s = (times_s[0] + times_s[1]) * wall_s / all_s;
        waits.critical_compute_s += times_s[0] * wall_s / all_s;
        waits.critical_mpi_s += times_s[1] * wall_s / all_s;
        waits.scopes[where.first].critical_path_s += time_s;
        if (const auto rank = waits.ranks.find(where.second); rank != waits.ranks.end()) {
            rank->second.critical_path_s += time_s;
        }
    }
}

Waits WaitSums::extended(double wall_s) const {
    Waits waits;
    waits.scopes.resize(measured_.size());
    for (const auto& [number, sums] : ranks_) {
        if (!sums.matched_s.empty() || profile_.ranks.at(number).usage.time.mpi_s == 0) {
            waits.ranks[number];
        }
    }
    const auto ranks = static_cast<double>(waits.ranks.size());
    const auto fit = fit_calls();
    double unseen_wait_s = 0;
    double mean_wall_s = 0;
    for (const auto& [number, rank] : waits.ranks) {
        unseen_wait_s += extend_rank(number, fit, waits);
        mean_wall_s += profile_.ranks.at(number).usage.wall_s / ranks;
        waits.wait_s += rank.wait_s / ranks;
        for (std::size_t kind = 0; kind < wait_kinds; ++kind) {
            waits.kind_s[kind] += rank.kind_s[kind] / ranks;
        }
    }
    std::ranges::sort_heap(waits.states, std::greater(), &WaitState::time_s);
    std::erase_if(waits.states, [](const WaitState& state) { return state.time_s == 0; });
    double unseen_s = least_s;
    for (const auto& [name, time_s] : fit.unseen_s) {
        unseen_s += time_s;
    }
    for (const auto& [name, time_s] : fit.unseen_s) {
        waits.calls[name].kind_s[static_cast<std::size_t>(usual_wait_in(name))] +=
            unseen_wait_s * time_s / unseen_s;
    }
    bound_calls(profile_, waits);
    extend_critical_path(wall_s, waits);
    waits.coverage = coverage_;
    waits.coverage.time_share = mean_wall_s > 0 ? std::min(traced_s_ / mean_wall_s, 1.0) : 0;
    waits.coverage.matched_share = mpi_s_ > 0 ? matched_s_ / mpi_s_ : 1;
    return waits;
}

}  // namespace foamscope::analysis::trace
