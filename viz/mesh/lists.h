// The lists of a polyMesh folder that tell which rank holds what. All throw MeshError.
#pragma once

#include <array>
#include <map>
#include <string>

#include "viz/mesh/foam.h"

namespace foamscope::mesh {

using Point = std::array<double, 3>;

/// Where a list of points lies. All zero if it is empty.
struct Extent {
    Point mean{};
    Point low{};
    Point high{};

    /// How far apart two readings of one point may be, as a file may keep only 6 digits.
    [[nodiscard]] double slack() const;
};

Extent read_extent(FoamFile& points);
std::map<std::string, Labels> read_zones(FoamFile& cell_zones);
/// The cell of each parcel.
Labels read_parcel_cells(FoamFile& positions);

}  // namespace foamscope::mesh
