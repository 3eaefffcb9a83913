#include "analysis/findings/network.h"

#include <cmath>

#include "analysis/findings/phrases.h"
#include "analysis/trace/waits.h"

namespace foamscope::analysis::rules {
namespace {

using format::ScopeKind;

bool is_reduction(std::string_view call) { return call.ends_with("llreduce"); }

// In each period the busiest rank waits for no one, unless another is busier in one phase.
double unavoidable_time(const Balance& balance, double wall_s) {
    double least_s = spread_of(balance.ranks, [](const RankWork& rank) {
                         return rank.rank->usage.time.mpi_s * rank.scale;
                     }).least;
    if (!balance.periods.empty()) {
        least_s = std::min(least_s, wall_s * median_of(balance.periods, [](const Period& period) {
                                        return period.mpi.least / period.wall_s;
                                    }));
    }
    const auto busy = spread_of(balance.ranks, [](const RankWork& rank) {
        return (rank.rank->usage.time.compute_s + rank.rank->usage.time.io_s) * rank.scale;
    });
    double by_phase_s = 0;
    for (const auto phase : {ScopeKind::other, ScopeKind::linear_solver, ScopeKind::mesh_update,
                             ScopeKind::cloud, ScopeKind::function_object}) {
        by_phase_s += balance.busy_in(phase).excess();
    }
    return std::max(least_s - std::max(by_phase_s - busy.excess(), 0.0), 0.0);
}

// What writing and function objects gather is their own cost.
double output_time(const Balance& balance) {
    return spread_of(balance.ranks,
                     [](const RankWork& rank) {
                         return rank.in(ScopeKind::write).mpi_s +
                                rank.in(ScopeKind::function_object).mpi_s;
                     })
        .least;
}

void add_traffic(const Profile& profile, Network& network) {
    const auto ranks = static_cast<double>(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        network.peers += static_cast<double>(rank.peers.size()) / ranks;
        for (const auto& [peer, sent] : rank.peers) {
            network.messages += static_cast<double>(sent.messages) / ranks;
            network.bytes += static_cast<double>(sent.bytes) / ranks;
        }
    }
}

// Sets the times and counts of reductions and exchanges, and returns the transfer time of all
// calls.
double add_calls(const Profile& profile, const Waits* waits, double mpi_s, Network& network) {
    const auto ranks = profile.ranks.size();
    const double untraced_share = std::min(ratio(network.unavoidable_s, mpi_s), 1.0);
    double transfer_s = 0;
    double reduced_bytes = 0;
    for (const auto& [name, sums] : profile.calls) {
        const bool is_traced = network.is_traced && waits->calls.contains(name);
        const double own_s = ratio(
            is_traced ? waits->calls.at(name).transfer_s : sums.time_s * untraced_share, ranks);
        transfer_s += own_s;
        network.exchange_s += is_exchange(name) ? own_s : 0;
        if (is_reduction(name)) {
            network.reduction_s += own_s;
            network.reductions += ratio(sums.calls, ranks);
            reduced_bytes += ratio(sums.bytes, ranks);
        }
    }
    network.has_small_reductions = reduced_bytes < 1024 * network.reductions;
    return transfer_s;
}

}  // namespace

bool is_exchange(std::string_view call) {
    return contains(call, "Send") || contains(call, "send") || contains(call, "Recv") ||
           contains(call, "recv") || contains(call, "Wait") || contains(call, "Test") ||
           contains(call, "Start") || contains(call, "Neighbor");
}

Network network_of(const Profile& profile, const Balance& balance, const Waits* waits,
                   double wall_s) {
    Network network;
    network.is_traced = waits != nullptr && waits->coverage.matched_share > 0.5;
    const bool has_all = profile.ranks.size() == profile.rank_count;
    if (profile.rank_count < 2 || !(network.is_traced || has_all)) {
        return network;
    }
    double mpi_s = 0;
    for (const auto& [name, sums] : profile.calls) {
        mpi_s += ratio(sums.time_s, profile.ranks.size());
    }
    network.unavoidable_s = has_all ? unavoidable_time(balance, wall_s) : 0;
    network.source = network.is_traced ? "by the traces" : "judged by the rank that waits least";
    const double transfer_s = add_calls(profile, waits, mpi_s, network);
    // A rank that loses its core inside a call seems to transfer. A typical step is free of that.
    const double typical =
        has_all ? std::min(ratio(1.5 * network.unavoidable_s, transfer_s), 1.0) : 1;
    network.reduction_s *= typical;
    network.transfer_share = std::min(ratio(transfer_s * typical, mpi_s), 1.0);
    network.exchange_s = std::max(network.exchange_s * typical - output_time(balance), 0.0);
    network.hop_s =
        ratio(network.reduction_s, network.reductions * std::ceil(std::log2(profile.rank_count)));
    add_traffic(profile, network);
    return network;
}

}  // namespace foamscope::analysis::rules
