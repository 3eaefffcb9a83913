// All that is asked of Scotch. Each call is seeded, starts no thread and may run beside others.
// It gives nothing if Scotch fails, or if this was built without it.
#pragma once

#include <optional>

#include "mapping/strategies/piece.h"

namespace foamscope::mapping {

bool has_scotch();

/// Two parts, with loads roughly in proportion to the limits.
std::optional<Parts> scotch_bisection(const Piece& piece, Limits limits, std::uint64_t seed);

/// What Scotch maps onto. Its terminals are numbered with the first size running fastest.
struct Target {
    enum class Kind : std::uint8_t { tree, mesh, torus, graph };
    Kind kind = Kind::tree;
    std::vector<std::uint32_t> sizes = {};
    std::vector<std::int32_t> distances = {};  ///< For a tree; they rise.
    Piece links = {};                 ///< For a graph; weights are lengths, and loads are slots.
    std::vector<std::uint32_t> used;  ///< The terminals that may be used; they rise.
};

/// For each vertex, an index into `target.used`. It is Scotch's mapper at its best settings.
std::optional<Parts> scotch_mapping(const Piece& piece, const Target& target, std::uint64_t seed);

}  // namespace foamscope::mapping
