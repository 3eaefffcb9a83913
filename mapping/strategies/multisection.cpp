// The default strategy.
#include <algorithm>
#include <map>

#include "mapping/quality.h"
#include "mapping/strategies/parallel.h"
#include "mapping/strategies/scotch.h"
#include "mapping/strategies/splitters.h"
#include "mapping/strategies/stations.h"
#include "mapping/strategies/swaps.h"

namespace foamscope::mapping {
namespace {

// How often the search may visit each rank. A visit takes the longer, the more edges a rank has.
double sweeps_for(const Problem& problem) {
    const double work = problem.traffic.size() + static_cast<double>(problem.traffic.edge_count());
    constexpr double usual_work = 25'000;  // 4,096 subdomains of a real mesh.
    constexpr double usual_sweeps = 30'000;
    // A large graph gets more time in all, but less for each rank.
    const double relative = std::min(usual_work / work, 4.0);
    constexpr std::array factors{1.0 / 40, 1.0, 10.0};
    return usual_sweeps * std::sqrt(relative) * factors[static_cast<std::size_t>(problem.effort)];
}

// A level gets more of the search, the more an edge costs for being cut there.
std::vector<double> shares_of_levels(const Machine& machine, bool splits_among_slots) {
    std::vector<double> shares;
    double sum = 0;
    double nearer = 0;
    auto groups_below = machine.size();
    for (const auto& level : machine.levels) {
        const auto groups = level.group.back() + 1;
        const bool branches = groups < groups_below;
        const bool matters = branches && (splits_among_slots || groups_below < machine.size());
        shares.push_back(matters ? std::sqrt(std::max(level.distance - nearer, 0.0)) : 0);
        sum += shares.back();
        nearer = branches ? level.distance : nearer;
        groups_below = groups;
    }
    for (auto& share : shares) {
        share = sum > 0 ? share / sum : 0;
    }
    return shares;
}

Placement split_along_tree(const Problem& problem, const Shares& shares, double sweeps) {
    const auto levels =
        shares_of_levels(problem.machine, problem.traffic.size() > problem.machine.size());
    return descend(problem, shares, [&](const Split& split) {
        return split.limits.size() >= split.piece.size()
                   ? split_by_halving(split, 1)
                   : split_by_search(split, sweeps * levels[split.level]);
    });
}

// Moves whole stations' ranks about the fabric, which is the same problem on a smaller graph.
Placement arrange_stations(const Problem& problem, Placement placement) {
    const auto stations = stations_of(problem.machine);
    const auto width = stations[0].slots;
    if (!have_equal_slots(stations) || (width == 1 && placement.size() <= stations.size())) {
        return placement;
    }
    std::map<std::uint32_t, std::uint32_t> numbers;
    Placement present;
    for (const auto slot : placement) {
        if (numbers.emplace(slot / width, present.size()).second) {
            present.push_back(slot / width);
        }
    }
    auto edges = problem.traffic.edges();
    for (auto& edge : edges) {
        edge = {numbers[placement[edge.from] / width], numbers[placement[edge.to] / width],
                edge.weight};
    }
    std::vector<std::uint32_t> firsts(stations.size());
    std::ranges::transform(stations, firsts.begin(), &Station::first_slot);
    const auto moved = place_multisection({Graph(static_cast<std::uint32_t>(present.size()), edges),
                                           restricted(problem.machine, firsts), present,
                                           problem.seed, problem.effort, problem.threads});
    for (auto& slot : placement) {
        slot = moved[numbers[slot / width]] * width + slot % width;
    }
    return placement;
}

Placement cheapest(const Problem& problem, std::vector<Placement> placements) {
    std::erase_if(placements, [](const auto& placement) { return placement.empty(); });
    return std::move(*std::ranges::min_element(placements, {}, [&](const auto& placement) {
        return cost_of(problem.traffic, problem.machine, placement);
    }));
}

// In a fabric, it also matters where each part lies. Scotch's mapper minds that as it halves.
Placement search_fabric(const Problem& problem, const Shares& shares, double sweeps) {
    const Random random(problem.seed);
    // Scotch takes seconds to take a large graph of links apart.
    const bool is_slow = problem.machine.fabric->links().size() > 512;
    const auto tries =
        static_cast<std::size_t>(is_slow ? 1 : std::clamp(sweeps / 10'000, 1.0, 16.0));
    std::vector<Placement> starts(tries + 1);
    for_each_task(starts.size(), problem.threads, [&](std::size_t index) {
        const auto seed = random.branch(index).bits();
        starts[index] =
            index == 0 ? arrange_stations(problem, split_along_tree(problem, shares, sweeps / 3))
                       : map_by_scotch(problem, shares, seed).value_or(Placement());
    });
    const auto start = cheapest(problem, std::move(starts));

    // A swap takes longer in a graph that outgrows the caches.
    const double swaps = sweeps / 60 * std::min(1.0, std::sqrt(8192.0 / problem.traffic.size()));
    const std::array<double, 2> heats{0.15, 0.6};
    std::vector<Placement> found(heats.size());
    for_each_task(heats.size(), problem.threads, [&](std::size_t index) {
        found[index] =
            improve_by_swaps(problem, shares, start, swaps, heats[index], random.branch(~index));
    });
    return cheapest(problem, std::move(found));
}

}  // namespace

Placement place_multisection(const Problem& problem) {
    auto present = problem.present.empty() ? place_linear(problem) : problem.present;
    const Shares shares(problem);
    const double present_cost = cost_of(problem.traffic, problem.machine, present);
    const bool is_fair = shares.is_balanced(present);
    if (is_fair && present_cost == 0) {
        return present;
    }
    const double sweeps = sweeps_for(problem);
    auto found = problem.machine.fabric
                     ? search_fabric(problem, shares, sweeps)
                     : improve_by_swaps(problem, shares, split_along_tree(problem, shares, sweeps),
                                        sweeps / 200, 0.01, Random(problem.seed));
    // A gain that is only rounding is no reason to move.
    const bool has_gained =
        cost_of(problem.traffic, problem.machine, found) < present_cost * (1 - 1e-12);
    return has_gained || !is_fair ? std::move(found) : std::move(present);
}

}  // namespace foamscope::mapping
