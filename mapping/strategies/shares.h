// How much each slot may hold, in whole numbers.
#pragma once

#include "mapping/strategies/strategies.h"

namespace foamscope::mapping {

struct Shares {
    explicit Shares(const Problem& problem);

    /// Loads count only if they differ and there are more ranks than slots. Otherwise each is 1,
    /// and the limits can be met exactly.
    bool is_weighted = false;
    std::vector<std::int32_t> loads;   ///< Of each rank. They add up to less than 2^30.
    std::vector<std::int64_t> limits;  ///< For each slot: its even share.
    /// A placement is balanced if no slot holds more. With weights, it is 3% above the even share,
    /// or above what heaviest_first() reaches.
    std::int64_t tolerated = 1;

    /// Each rank in turn, from the heaviest down, goes to the slot that holds least.
    [[nodiscard]] Placement heaviest_first() const;
    [[nodiscard]] std::vector<std::int64_t> held_in(const Placement& placement) const;
    [[nodiscard]] bool is_balanced(const Placement& placement) const;
};

}  // namespace foamscope::mapping
