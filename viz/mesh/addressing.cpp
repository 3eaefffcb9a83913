#include "viz/mesh/addressing.h"

#include <fmt/core.h>

#include <algorithm>

#include "viz/mesh/error.h"

namespace foamscope::mesh {
namespace {

constexpr std::int32_t no_rank = -1;

[[noreturn]] void fail(const Sources& sources, const Region& region, const std::string& cause) {
    if (region.whole_faces == Instance() &&
        sources.whole.has(0, Instance{"0"}.file(region.name, "faces"))) {
        throw MeshError(sources.opened.case_path.string() +
                        " has its mesh in 0/. Switch off the OpenFOAM reader's Skip Zero Time.");
    }
    throw MeshError(fmt::format(
        "The reconstructed mesh{} of {} cannot be traced back to the ranks of {}: {}.\nSet the "
        "OpenFOAM reader's Case Type to \"Decomposed Case\", or run\n    reconstructParMesh {}{}",
        of_region(region.name), sources.opened.case_path.string(), sources.recorded.path, cause,
        region.faces == Instance() ? "-constant" : "-time " + region.faces.name,
        region.name.empty() ? "" : " -region " + region.name));
}

Labels cells_of(Sources& sources, const Region& region, const Shape& shape) {
    try {
        auto file =
            sources.ranks.open(shape.rank, region.faces.file(region.name, "cellProcAddressing"));
        auto cells = read_labels(file, static_cast<std::int64_t>(shape.topology.cells));
        if (cells.size() != shape.topology.cells) {
            file.fail(fmt::format("it lists {} of the processor's {} cells", cells.size(),
                                  shape.topology.cells));
        }
        return cells;
    } catch (const MeshError& error) {
        fail(sources, region, error.what());
    }
}

}  // namespace

Addressing read_addressing(Sources& sources, const Region& region, std::span<const Shape> shapes) {
    const auto faces = read_faces(sources.whole, 0, region.whole_faces, region.name);
    std::uint64_t total = 0;
    for (const auto& shape : shapes) {
        total += shape.topology.cells;
    }
    if (total != faces.cells) {
        fail(sources, region,
             fmt::format("it has {} cells, and the processors have {}", faces.cells, total));
    }

    Labels ranks(faces.cells, no_rank);
    Labels local_cells(faces.cells);
    std::vector<Topology> topologies;
    for (const auto& shape : shapes) {
        std::int32_t local = 0;
        for (const auto label : cells_of(sources, region, shape)) {
            const auto cell = static_cast<std::size_t>(label);
            if (cell >= ranks.size() || ranks[cell] != no_rank) {
                fail(sources, region,
                     fmt::format("the cellProcAddressing of rank {} names cell {}, which {}",
                                 shape.rank, cell,
                                 cell < ranks.size() ? "is already taken" : "it does not have"));
            }
            ranks[cell] = static_cast<std::int32_t>(shape.rank);
            local_cells[cell] = local++;
        }
        topologies.push_back({shape.topology.cells});
    }

    Addressing addressing{{}, faces.neighbours.size(), {}};
    for (std::size_t face = 0; face < faces.owners.size(); ++face) {
        const auto owner = static_cast<std::size_t>(faces.owners[face]);
        if (face >= addressing.internal_faces) {
            addressing.boundary_ranks.push_back(ranks[owner]);
        } else if (const auto neighbour = static_cast<std::size_t>(faces.neighbours[face]);
                   ranks[neighbour] == ranks[owner]) {
            topologies[static_cast<std::size_t>(ranks[owner])].add_face(local_cells[owner],
                                                                        local_cells[neighbour]);
        }
    }
    if (!std::ranges::equal(topologies, shapes, {}, {}, &Shape::topology)) {
        fail(sources, region,
             "cellProcAddressing was written for another mesh, or the cells were renumbered since");
    }
    addressing.cell_ranks = std::move(ranks);
    return addressing;
}

}  // namespace foamscope::mesh
