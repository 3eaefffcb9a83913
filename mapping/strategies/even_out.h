#pragma once

#include "mapping/strategies/shares.h"

namespace foamscope::mapping {

/// Moves ranks off the slots that hold too much, at little cost. The result is balanced.
Placement even_out(const Problem& problem, const Shares& shares, Placement placement);

}  // namespace foamscope::mapping
