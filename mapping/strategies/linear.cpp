#include <algorithm>
#include <numeric>

#include "mapping/strategies/strategies.h"

namespace foamscope::mapping {

Placement place_linear(const Problem& problem) {
    const std::uint64_t ranks = problem.traffic.size();
    const auto used = std::min<std::uint64_t>(ranks, problem.machine.size());
    // A launcher fills the hosts in the order given, even where switches bring others together.
    std::vector<std::uint32_t> slots(problem.machine.size());
    std::iota(slots.begin(), slots.end(), 0U);
    std::ranges::stable_sort(slots, {},
                             [&](auto slot) { return problem.machine.slots[slot].host; });
    Placement placement(ranks);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        placement[rank] = slots[rank * used / ranks];
    }
    return placement;
}

}  // namespace foamscope::mapping
