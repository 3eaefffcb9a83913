#pragma once

#include <optional>

#include "mapping/strategies/shares.h"

namespace foamscope::mapping {

/// Scotch's mapping, made balanced where it is not. Nothing if Scotch fails or is missing.
std::optional<Placement> map_by_scotch(const Problem& problem, const Shares& shares,
                                       std::uint64_t seed);

}  // namespace foamscope::mapping
