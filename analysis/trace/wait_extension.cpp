// The half of WaitSums that extends the sums of the traces to the whole run.
#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/particles.h"
#include "analysis/trace/wait_sums.h"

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

auto largest_culprits(const Profile& profile, const Rank& rank,
                      const std::map<std::uint32_t, double>& by_culprit, std::size_t most) {
    using Culprit = std::pair<std::uint32_t, double>;
    std::vector<Culprit> all(by_culprit.begin(), by_culprit.end());
    std::ranges::stable_sort(all, std::greater(), &Culprit::second);
    std::vector<Culprit> kept;
    for (const auto& culprit : all) {
        if (kept.size() < most ||
            rank.peers.contains(profile.traced_ranks.at(culprit.first).world_rank)) {
            kept.push_back(culprit);
        }
    }
    return kept;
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
    std::erase_if(fit.unseen_s, [](const auto& call) { return is_packing_call(call.first); });
    const auto most =
        std::ranges::max_element(fit.unseen_s, {}, [](auto& call) { return call.second; });
    fit.unseen_kind =
        most == fit.unseen_s.end() ? WaitKind::late_sender : usual_wait_in(most->first);
    return fit;
}

double WaitSums::extend_rank(std::uint32_t number, const Fit& fit, std::size_t culprits,
                             Waits& waits) const {
    const auto& rank = profile_.ranks.at(number);
    const auto scopes = fit_scopes(number, fit.by_call);
    auto& own = waits.ranks[number];
    std::map<std::uint32_t, double> by_culprit;
    const auto charge = [&](const Key& key, const std::string& call, double time_s) {
        own.wait_s = std::min(own.wait_s + time_s, rank.usage.time.mpi_s);
        own.kind_s[static_cast<std::size_t>(key.kind)] += time_s;
        waits.scopes[key.scope].wait_s += time_s;
        waits.scopes[key.culprit_scope].caused_s += time_s;
        if (const auto found = waits.ranks.find(key.culprit); found != waits.ranks.end()) {
            found->second.caused_s += time_s;
        }
        if (culprits > 0 && time_s > 0) {
            by_culprit[key.culprit] += time_s;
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
    own.culprits = largest_culprits(profile_, rank, by_culprit, culprits);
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

Waits WaitSums::extended(double wall_s, std::size_t culprits) const {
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
        unseen_wait_s += extend_rank(number, fit, culprits, waits);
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
    transfer_sums_.extend(waits);
    extend_critical_path(wall_s, waits);
    waits.between_hosts_share = between_hosts_s_ / std::max(weighted_s_, least_s);
    waits.prices = price_fit_.prices();
    waits.coverage = coverage_;
    waits.coverage.time_share = mean_wall_s > 0 ? std::min(traced_s_ / mean_wall_s, 1.0) : 0;
    waits.coverage.matched_share = mpi_s_ > 0 ? matched_s_ / mpi_s_ : 1;
    return waits;
}

}  // namespace foamscope::analysis::trace
