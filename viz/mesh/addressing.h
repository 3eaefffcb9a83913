// The ranks of a reconstructed mesh, from each processor's cellProcAddressing.
#pragma once

#include <span>

#include "viz/mesh/shape.h"

namespace foamscope::mesh {

struct Addressing {
    Labels cell_ranks;
    std::size_t internal_faces = 0;
    Labels boundary_ranks;  ///< Of the faces after the internal ones.
};

/// `shapes` are the region's, by rank. The addressing counts only if it gives each rank the very
/// faces that the rank's own mesh has. Throws MeshError, with what to run.
Addressing read_addressing(Sources& sources, const Region& region, std::span<const Shape> shapes);

}  // namespace foamscope::mesh
