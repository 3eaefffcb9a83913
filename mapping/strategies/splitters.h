// The ways to split a piece, each as descend() wants it.
#pragma once

#include "mapping/strategies/descent.h"

namespace foamscope::mapping {

/// Fills one part after another, always with the vertex that adds least to the cut.
Parts split_by_growing(const Split& split);

/// Halves the piece and the parts again and again. Each halving is the best of `tries`.
Parts split_by_halving(const Split& split, unsigned tries);

/// Halving with restarts, and annealing, for as long as `sweeps` visits of each vertex take.
Parts split_by_search(const Split& split, double sweeps);

}  // namespace foamscope::mapping
