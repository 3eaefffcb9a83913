// The lists of a polyMesh folder that tell which rank holds what. All throw MeshError.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "viz/mesh/foam_file.h"

namespace foamscope::mesh {

using Labels = std::vector<std::int32_t>;
using Point = std::array<double, 3>;

inline constexpr std::int64_t longest_list = INT32_MAX;
/// `N{item}` takes no room in a file, so its length must not be trusted far.
inline constexpr std::int64_t longest_uniform_list = 1 << 20;

/// Where a list of points lies. All zero if it is empty.
struct Extent {
    Point mean{};
    Point low{};
    Point high{};

    /// How far apart two readings of one point may be, as a file may keep only 6 digits.
    [[nodiscard]] double slack() const;
};

struct Patch {
    std::int64_t first_face = 0;
    std::int64_t faces = 0;
};

/// No label is negative.
Labels read_labels(FoamFile& file, std::int64_t longest = longest_list);
Extent read_extent(FoamFile& points);
std::map<std::string, Patch> read_patches(FoamFile& boundary);
std::map<std::string, Labels> read_zones(FoamFile& cell_zones);
/// The cell of each parcel.
Labels read_parcel_cells(FoamFile& positions);

}  // namespace foamscope::mesh
