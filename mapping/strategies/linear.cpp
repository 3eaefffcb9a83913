#include <algorithm>

#include "mapping/strategies/strategies.h"

namespace foamscope::mapping {

Placement place_linear(const Problem& problem) {
    const std::uint64_t ranks = problem.traffic.size();
    const auto used = std::min<std::uint64_t>(ranks, problem.machine.size());
    Placement placement(ranks);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        placement[rank] = static_cast<std::uint32_t>(rank * used / ranks);
    }
    return placement;
}

}  // namespace foamscope::mapping
