// The groups of slots that a fabric joins.
#pragma once

#include "mapping/machine.h"
#include "mapping/strategies/piece.h"

namespace foamscope::mapping {

struct Station {
    std::uint32_t vertex = 0;  ///< In the fabric.
    std::uint32_t first_slot = 0;
    std::uint32_t slots = 0;
};

/// In the order of their slots. The machine must have a fabric.
std::vector<Station> stations_of(const Machine& machine);

bool have_equal_slots(const std::vector<Station>& stations);

/// The fabric's links, with lengths from 1 to `longest_link` as their weights.
Piece links_of(const Fabric& fabric);
inline constexpr std::int32_t longest_link = 16;

/// For each vertex, its place in an order in which each half, quarter and so on lies together.
std::vector<std::uint32_t> places_along(const Fabric& fabric);

}  // namespace foamscope::mapping
