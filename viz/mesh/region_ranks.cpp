#include "viz/mesh/region_ranks.h"

#include <fmt/core.h>

#include <utility>

#include "viz/mesh/error.h"

namespace foamscope::mesh {

using Kind = BlockName::Kind;

RegionRanks::RegionRanks(Sources& sources, Region region, std::vector<Shape> shapes)
    : sources_(sources),
      region_(std::move(region)),
      shapes_(std::move(shapes)),
      has_same_points_(!sources.is_reconstructed ||
                       sources.shown(region_.name, "points") ==
                           sources.whole.latest(sources.opened.times, sources.opened.time,
                                                region_.name, "points")) {}

Labels RegionRanks::of_mesh(const BlockName& block, const BlockCells& cells) {
    std::optional<Labels> ranks;
    if (sources_.is_reconstructed) {
        ranks = through_addressing(block, cells);
    } else {
        std::vector<Piece> pieces;
        pieces.reserve(shapes_.size());
        for (const auto& shape : shapes_) {
            pieces.push_back({shape.rank, size_on(shape, block)});
        }
        ranks = ranks_of_appended(cells.cells, pieces);
    }
    if (!ranks || ranks->size() != cells.cells.size() ||
        (has_same_points_ && !is_in_place(*ranks, cells))) {
        fail(block);
    }
    return std::move(*ranks);
}

Labels RegionRanks::of_cloud(const BlockName& block, const BlockCells& cells,
                             const Instance& time) {
    const auto path =
        std::filesystem::path(time.name) / region_.name / "lagrangian" / block.name / "positions";
    std::optional<Labels> ranks = Labels();
    if (sources_.is_reconstructed) {
        auto file = sources_.whole.open(0, path);
        ranks = ranks_of(read_parcel_cells(file));
    } else {
        for (const auto& shape : shapes_) {
            if (sources_.ranks.has(shape.rank, path)) {
                auto file = sources_.ranks.open(shape.rank, path);
                ranks->insert(ranks->end(), read_parcel_cells(file).size(),
                              static_cast<std::int32_t>(shape.rank));
            }
        }
    }
    if (!ranks || ranks->size() != cells.cells.size()) {
        fail(block);
    }
    return std::move(*ranks);
}

std::optional<Labels> RegionRanks::through_addressing(const BlockName& block,
                                                      const BlockCells& cells) {
    const auto& [cell_ranks, internal_faces, boundary_ranks] = addressing();
    if (block.kind == Kind::cells) {
        return ranks_of_split(cells.cells, cell_ranks);
    }
    if (block.kind == Kind::cell_zone) {
        return ranks_of(zone(0, block.name));
    }
    const auto [first_face, faces, neighbour] = patch(0, block.name);
    const auto first = first_face - static_cast<std::int64_t>(internal_faces);
    if (first < 0 || first + faces > std::ssize(boundary_ranks)) {
        return std::nullopt;
    }
    return Labels(boundary_ranks.begin() + first, boundary_ranks.begin() + first + faces);
}

std::uint64_t RegionRanks::size_on(const Shape& shape, const BlockName& block) {
    if (block.kind == Kind::patch) {
        return static_cast<std::uint64_t>(patch(shape.rank, block.name).faces);
    }
    return block.kind == Kind::cells ? shape.topology.cells : zone(shape.rank, block.name).size();
}

const Addressing& RegionRanks::addressing() {
    if (!addressing_) {
        addressing_ = read_addressing(sources_, region_, shapes_);
    }
    return *addressing_;
}

Patch RegionRanks::patch(std::uint32_t rank, const std::string& name) {
    if (!patches_.contains(rank)) {
        auto file = open_shown(rank, "boundary");
        patches_.emplace(rank, read_patches(file));
    }
    return patches_[rank][name];
}

const Labels& RegionRanks::zone(std::uint32_t rank, const std::string& name) {
    if (!zones_.contains(rank)) {
        auto file = open_shown(rank, "cellZones");
        zones_.emplace(rank, read_zones(file));
    }
    return zones_[rank][name];
}

FoamFile RegionRanks::open_shown(std::uint32_t rank, const std::string& object) {
    return sources_.is_reconstructed
               ? sources_.whole.open(0, region_.whole_faces.file(region_.name, object))
               : sources_.ranks.open(rank, region_.faces.file(region_.name, object));
}

std::optional<Labels> RegionRanks::ranks_of(const Labels& cells) {
    const auto& cell_ranks = addressing().cell_ranks;
    Labels ranks;
    ranks.reserve(cells.size());
    for (const auto cell : cells) {
        if (cell >= std::ssize(cell_ranks)) {
            return std::nullopt;
        }
        ranks.push_back(cell_ranks[static_cast<std::size_t>(cell)]);
    }
    return ranks;
}

// The reader keeps its mesh while the case is decomposed again, perhaps into parts of equal size.
bool RegionRanks::is_in_place(const Labels& ranks, const BlockCells& cells) const {
    std::vector<Extent> boxes(sources_.recorded.ranks);
    for (const auto& shape : shapes_) {
        auto& box = boxes[shape.rank] = shape.extent;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            box.low[axis] -= shape.extent.slack();
            box.high[axis] += shape.extent.slack();
        }
    }
    for (std::size_t cell = 0; cell < ranks.size(); ++cell) {
        if (cells.cells[cell].lowest < 0) {
            return false;
        }
        const auto& box = boxes[static_cast<std::size_t>(ranks[cell])];
        const auto point = cells.position(cells.cells[cell].lowest);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (!(box.low[axis] <= point[axis] && point[axis] <= box.high[axis])) {
                return false;
            }
        }
    }
    return true;
}

void RegionRanks::fail(const BlockName& block) const {
    throw MeshError(fmt::format(
        "The block {}{} that ParaView shows is not what the files of the ranks in {} hold now. If "
        "the case has changed since it was opened, press Refresh on the OpenFOAM reader.{}",
        block.name, of_region(block.region), sources_.opened.case_path.string(),
        sources_.is_reconstructed
            ? " If the reconstructed mesh was moved or scaled, open the decomposed case."
            : ""));
}

}  // namespace foamscope::mesh
