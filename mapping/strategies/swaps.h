// Local search on the true cost, by swapping two ranks or moving one to an empty slot.
#pragma once

#include "mapping/strategies/random.h"
#include "mapping/strategies/shares.h"

namespace foamscope::mapping {

/// Tries about `sweeps` swaps for each rank. `heat` is how readily it takes a worse one at first:
/// at 0 never, and at 1 as if to melt the start. The result costs no more than the start, and stays
/// balanced.
Placement improve_by_swaps(const Problem& problem, const Shares& shares, const Placement& start,
                           double sweeps, double heat, Random random);

}  // namespace foamscope::mapping
