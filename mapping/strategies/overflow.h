#pragma once

#include "mapping/strategies/piece.h"

namespace foamscope::mapping {

/// Brings a partition of unit loads within its limits. Each vertex too many is passed on from part
/// to part, along the cheapest way to one that has room.
void drain_overflow(const Piece& piece, Limits limits, Parts& parts);

}  // namespace foamscope::mapping
