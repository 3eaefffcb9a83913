// The few figures of a rank's mesh by which it is recognised.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "viz/mesh/lists.h"
#include "viz/mesh/sources.h"

namespace foamscope::mesh {

/// As the monitor records them.
struct Topology {
    std::uint64_t cells = 0;
    std::uint64_t internal_faces = 0;
    std::uint64_t face_span = 0;

    bool operator==(const Topology&) const = default;

    void add_face(std::int32_t owner, std::int32_t neighbour) {
        ++internal_faces;
        face_span += static_cast<std::uint64_t>(std::abs(neighbour - owner));
    }
};

/// One rank's part of one region.
struct Shape {
    std::uint32_t region = 0;  ///< An index into Sources::regions.
    std::uint32_t rank = 0;
    Topology topology;  ///< At the time shown, as is the next.
    Extent extent;
    Extent first_extent;  ///< When the recording began.
};

/// The cells on the two sides of each face. The faces without a neighbour come last.
struct Faces {
    Labels owners;
    Labels neighbours;
    std::uint64_t cells = 0;
};

/// Both throw MeshError.
Faces read_faces(Parts& parts, std::uint32_t rank, const Instance& instance,
                 const std::string& region);
/// Of every region, for the ranks `first_rank`, `first_rank + stride`...
std::vector<Shape> measure(Sources& sources, std::uint32_t first_rank, std::uint32_t stride);

}  // namespace foamscope::mesh
