#include "analysis/placement/prices.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "analysis/findings/network.h"

namespace foamscope::analysis {
namespace {

// Latency times bandwidth is near this both on gigabit Ethernet and on InfiniBand.
constexpr double bytes_worth_a_message = 8192;

double as_weight(double value) {
    return std::isnan(value) ? 0 : std::clamp(value, 0.0, mapping::max_weight / 1e9);
}

std::vector<double> loads_of(const Profile& profile) {
    const auto load = [](const auto& rank) { return as_weight(rank.second.usage.time.compute_s); };
    std::vector<double> loads(profile.rank_count, rules::spread_of(profile.ranks, load).mean());
    for (const auto& rank : profile.ranks) {
        loads.at(rank.first) = load(rank);
    }
    return loads;
}

}  // namespace

bool has_priced_traces(const Diagnosis& diagnosis) {
    return diagnosis.waits && diagnosis.waits->coverage.matched_share > 0.5 &&
           diagnosis.waits->prices;
}

Prices prices_of(const Diagnosis& diagnosis) {
    const auto& [profile, overview, waits, counters, findings] = diagnosis;
    if (waits && has_priced_traces(diagnosis)) {
        return waits->prices.value_or(Prices{});
    }
    const double wall_s = overview.wall_s.value_or(0);
    if (profile.ranks.empty() || wall_s <= 0) {
        return {};
    }
    const auto network = rules::network_of(
        profile, rules::balance_of(profile, wall_s, overview.steps > 0U), nullptr, wall_s);
    const double byte_s =
        rules::ratio(network.exchange_s, network.bytes + network.messages * bytes_worth_a_message);
    return {byte_s * bytes_worth_a_message, byte_s};
}

PricedGraph graph_of(const Profile& profile, const Prices& prices) {
    if (profile.ranks.empty() || profile.rank_count > mapping::max_ranks) {
        throw std::runtime_error(fmt::format("{}: a placement needs 1 to {} measured ranks",
                                             profile.path, mapping::max_ranks));
    }
    const auto numbers = ranks_by_world_rank(profile);
    PricedGraph priced;
    std::vector<mapping::Edge> edges;
    for (const auto& [number, rank] : profile.ranks) {
        for (const auto& [world_rank, sent] : rank.peers) {
            const auto peer = numbers.find(world_rank);
            if (peer == numbers.end()) {
                priced.has_outside_peers = true;
                continue;
            }
            const double weight = prices.message_s * static_cast<double>(sent.messages) +
                                  prices.byte_s * static_cast<double>(sent.bytes);
            const double ways = profile.ranks.contains(peer->second) ? 1 : 2;
            edges.push_back({number, peer->second, as_weight(ways * weight)});
        }
    }
    priced.graph = mapping::Graph(profile.rank_count, edges, loads_of(profile));
    return priced;
}

}  // namespace foamscope::analysis
