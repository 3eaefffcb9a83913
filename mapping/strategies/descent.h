// Multisection: the ranks are split among the top groups of the machine, each of those parts among
// the groups below, and so on down to the slots.
#pragma once

#include <functional>

#include "mapping/strategies/piece.h"
#include "mapping/strategies/random.h"
#include "mapping/strategies/shares.h"

namespace foamscope::mapping {

struct Split {
    const Piece& piece;
    Limits limits;      ///< At least two.
    std::size_t level;  ///< At which the parts meet.
    Random random;
    unsigned threads;
};

/// With unit loads it must keep the limits; with others it comes as near as it can.
using Splitter = std::function<Parts(const Split&)>;

/// Where there are more slots than ranks, it fills as few groups as it can. The result is balanced.
Placement descend(const Problem& problem, const Shares& shares, const Splitter& splitter);

}  // namespace foamscope::mapping
