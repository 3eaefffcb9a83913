// How ParaView's OpenFOAM reader orders the cells of a block.
//
// It puts the processors one after the other, each with points of its own. "Decompose polyhedra"
// gives a polyhedron a new point at its centre, numbered after the mesh's, and splits it around
// that. The first piece takes the polyhedron's place, and the rest follow the processor's cells.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "viz/mesh/lists.h"

namespace foamscope::mesh {

/// The least and the greatest number among a cell's points; -1 if it has none.
struct PointRange {
    std::int64_t lowest = -1;
    std::int64_t highest = -1;
};

struct Piece {
    std::uint32_t rank = 0;
    std::uint64_t cells = 0;
};

/// The rank of each cell of appended pieces. Nothing if the cells are not those pieces.
std::optional<Labels> ranks_of_appended(std::span<const PointRange> cells,
                                        std::span<const Piece> pieces);

/// The rank of each cell of one mesh, given that of each of OpenFOAM's cells. Nothing if the
/// cells are not that mesh.
std::optional<Labels> ranks_of_split(std::span<const PointRange> cells, Labels ranks);

}  // namespace foamscope::mesh
