// The rank of each cell, face or parcel in the blocks that ParaView makes of one region.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "viz/mesh/addressing.h"
#include "viz/mesh/cell_order.h"

namespace foamscope::mesh {

struct BlockName {
    /// `other` is what can lie between ranks: face zones and point zones.
    enum class Kind : std::uint8_t { cells, patch, cell_zone, cloud, other };

    std::string region;
    Kind kind = Kind::other;
    std::string name;

    auto operator<=>(const BlockName&) const = default;
};

/// A block as it is in ParaView's memory, which the files may no longer be.
struct BlockCells {
    std::vector<PointRange> cells;
    std::function<Point(std::int64_t point)> position;
};

/// It reads each file when it is first needed. All throws MeshError.
class RegionRanks {
public:
    /// `shapes` are the region's, of the ranks whose cells this process has, in rising order.
    RegionRanks(Sources& sources, Region region, std::vector<Shape> shapes);

    /// For the cells, a patch or a cell zone, at the time that `sources` was made for.
    Labels of_mesh(const BlockName& block, const BlockCells& cells);
    Labels of_cloud(const BlockName& block, const BlockCells& cells, const Instance& time);

private:
    std::optional<Labels> through_addressing(const BlockName& block, const BlockCells& cells);
    std::uint64_t size_on(const Shape& shape, const BlockName& block);
    const Addressing& addressing();
    Patch patch(std::uint32_t rank, const std::string& name);
    const Labels& zone(std::uint32_t rank, const std::string& name);
    FoamFile open_shown(std::uint32_t rank, const std::string& object);
    std::optional<Labels> ranks_of(const Labels& cells);
    [[nodiscard]] bool is_in_place(const Labels& ranks, const BlockCells& cells) const;
    [[noreturn]] void fail(const BlockName& block) const;

    Sources& sources_;
    Region region_;
    std::vector<Shape> shapes_;
    bool has_same_points_;  ///< As those that `shapes_` were measured on.
    std::optional<Addressing> addressing_;
    /// By rank; those of a reconstructed mesh are under 0.
    std::map<std::uint32_t, std::map<std::string, Patch>> patches_;
    std::map<std::uint32_t, std::map<std::string, Labels>> zones_;
};

}  // namespace foamscope::mesh
