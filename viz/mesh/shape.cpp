#include "viz/mesh/shape.h"

#include <algorithm>

namespace foamscope::mesh {
namespace {

Topology topology_of(const Faces& faces) {
    Topology topology{faces.cells};
    for (std::size_t face = 0; face < faces.neighbours.size(); ++face) {
        topology.add_face(faces.owners[face], faces.neighbours[face]);
    }
    return topology;
}

}  // namespace

Faces read_faces(Parts& parts, std::uint32_t rank, const Instance& instance,
                 const std::string& region) {
    Faces faces;
    auto owner = parts.open(rank, instance.file(region, "owner"));
    faces.owners = read_labels(owner);
    auto neighbour = parts.open(rank, instance.file(region, "neighbour"));
    faces.neighbours = read_labels(neighbour, static_cast<std::int64_t>(faces.owners.size()));
    for (const auto* labels : {&faces.owners, &faces.neighbours}) {
        for (const auto cell : *labels) {
            faces.cells = std::max(faces.cells, static_cast<std::uint64_t>(cell) + 1);
        }
    }
    if (faces.cells > faces.owners.size()) {
        owner.fail("this file and neighbour name more cells than there are faces");
    }
    return faces;
}

std::vector<Shape> measure(Sources& sources, std::uint32_t first_rank, std::uint32_t stride) {
    std::vector<Shape> shapes;
    for (std::uint32_t index = 0; index < sources.regions.size(); ++index) {
        const auto& region = sources.regions[index];
        const auto points = sources.shown(region.name, "points");
        const auto first_points = sources.first(region.name, "points");
        for (auto rank = first_rank; rank < sources.recorded.ranks; rank += stride) {
            const auto extent_in = [&](const Instance& instance) {
                auto file = sources.ranks.open(rank, instance.file(region.name, "points"));
                return read_extent(file);
            };
            const auto faces = read_faces(sources.ranks, rank, region.faces, region.name);
            const auto extent = extent_in(points);
            shapes.push_back({index, rank, topology_of(faces), extent,
                              first_points == points ? extent : extent_in(first_points)});
        }
    }
    return shapes;
}

}  // namespace foamscope::mesh
