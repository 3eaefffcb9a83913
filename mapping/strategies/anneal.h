// Simulated annealing of a partition, one vertex at a time.
#pragma once

#include "mapping/strategies/piece.h"
#include "mapping/strategies/random.h"

namespace foamscope::mapping {

struct Cooling {
    double hot = 0;  ///< The first temperature, in typical edge weights; as is the last.
    double cold = 0;
    std::uint64_t sweeps = 0;
};

/// The result may be worse than the start. With unit loads it keeps the limits.
void anneal(const Piece& piece, Limits limits, Parts& parts, const Cooling& cooling,
            Random& random);

}  // namespace foamscope::mapping
