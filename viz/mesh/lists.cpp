#include "viz/mesh/lists.h"

#include <algorithm>
#include <cmath>

namespace foamscope::mesh {
namespace {

using mapping::for_each_item;
using mapping::read_label;

Point read_point(FoamFile& file, bool is_binary) {
    if (is_binary) {
        return {file.binary_scalar(), file.binary_scalar(), file.binary_scalar()};
    }
    file.expect('(');
    const Point point{file.real(), file.real(), file.real()};
    file.expect(')');
    return point;
}

}  // namespace

double Extent::slack() const {
    double farthest = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        farthest = std::max({farthest, std::abs(low[axis]), std::abs(high[axis])});
    }
    return 2e-5 * farthest;
}

Extent read_extent(FoamFile& points) {
    Extent extent;
    std::int64_t count = 0;
    for_each_item(
        points, longest_list, [&](bool is_binary) { return read_point(points, is_binary); },
        [&](const Point& point) {
            if (count++ == 0) {
                extent.low = extent.high = point;
            }
            for (std::size_t axis = 0; axis < 3; ++axis) {
                extent.mean[axis] += point[axis];
                extent.low[axis] = std::min(extent.low[axis], point[axis]);
                extent.high[axis] = std::max(extent.high[axis], point[axis]);
            }
        });
    for (double& sum : extent.mean) {
        if (!std::isfinite(sum)) {
            points.fail("a point is not finite");
        }
        sum /= static_cast<double>(std::max<std::int64_t>(count, 1));
    }
    return extent;
}

std::map<std::string, Labels> read_zones(FoamFile& cell_zones) {
    return mapping::read_named<Labels>(cell_zones, [&](const std::string& key, Labels& cells) {
        if (key == "cellLabels") {
            if (cell_zones.peek() == 'L') {
                cell_zones.word();  // List<label>
            }
            cells = read_labels(cell_zones);
        }
    });
}

Labels read_parcel_cells(FoamFile& positions) {
    Labels cells;
    const auto read_parcel = [&](bool /*is_binary*/) {
        if (!positions.format().is_binary) {
            read_point(positions, false);
            return read_label(positions, false);
        }
        positions.expect('(');
        read_point(positions, true);
        const auto cell = read_label(positions, true);
        positions.expect(')');
        return cell;
    };
    for_each_item(positions, longest_list, read_parcel,
                  [&](std::int32_t cell) { cells.push_back(cell); });
    return cells;
}

}  // namespace foamscope::mesh
