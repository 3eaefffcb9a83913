#include <algorithm>

#include "mapping/strategies/strategies.h"

namespace foamscope::mapping {
namespace {

// The slots of each host or, without hosts, of each group below the highest level that branches.
std::vector<std::vector<std::uint32_t>> nodes_of(const Machine& machine) {
    const auto top = machine.level_between(0, machine.size() - 1);
    std::vector<std::vector<std::uint32_t>> nodes;
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        const auto group = top == 0 ? 0 : machine.levels[top - 1].group[slot];
        const auto node = machine.hosts.empty() ? group : machine.slots[slot].host;
        nodes.resize(std::max(nodes.size(), std::size_t{node} + 1));
        nodes[node].push_back(slot);
    }
    return nodes;
}

}  // namespace

Placement place_round_robin(const Problem& problem) {
    auto nodes = nodes_of(problem.machine);
    std::vector<std::uint32_t> order;
    for (std::size_t round = 0; order.size() < problem.machine.size(); ++round) {
        std::erase_if(nodes, [&](const auto& slots) { return slots.size() <= round; });
        for (const auto& slots : nodes) {
            order.push_back(slots[round]);
        }
    }
    Placement placement(problem.traffic.size());
    for (std::size_t rank = 0; rank < placement.size(); ++rank) {
        placement[rank] = order[rank % order.size()];
    }
    return placement;
}

}  // namespace foamscope::mapping
