#include "viz/reader/sizes.h"

#include <vtkBoundingBox.h>

#include <algorithm>
#include <cmath>

namespace foamscope::viz {
namespace {

namespace view = analysis::view;

vtkBoundingBox bounds_of(const view::Run& run) {
    vtkBoundingBox box;
    const auto add = [&](const view::Point& point) { box.AddPoint(point[0], point[1], point[2]); };
    std::ranges::for_each(run.graph().centres, add);
    for (const auto& [name, subdomains] : run.regions()) {
        for (const auto& subdomain : subdomains) {
            if (subdomain && subdomain->cells > 0) {
                add(subdomain->bounds.min);
                add(subdomain->bounds.max);
            }
        }
    }
    return box;
}

// From a rank to its nearest neighbour, at most `limit`. Subdomains crowd where the mesh is fine,
// so this is the lower quartile. A few hundred ranks stand for all.
double spacing_of(const std::vector<view::Point>& centres, double limit) {
    std::vector<double> nearest;
    for (std::size_t rank = 0; rank < centres.size(); rank += 1 + centres.size() / 256) {
        const auto [x, y, z] = centres[rank];
        double least = limit;
        for (const auto& other : centres) {
            const double distance = std::hypot(other[0] - x, other[1] - y, other[2] - z);
            least = distance > 0 ? std::min(least, distance) : least;
        }
        nearest.push_back(least);
    }
    std::ranges::sort(nearest);
    return nearest[nearest.size() / 4];
}

}  // namespace

Sizes sizes_of(const view::Run& run) {
    const auto box = bounds_of(run);
    const double diagonal = box.IsValid() != 0 ? box.GetDiagonalLength() : 0;
    if (run.graph().centres.empty() || !std::isnormal(diagonal)) {
        return {};
    }
    int flat_axis = 2;
    for (const int axis : {1, 0}) {
        flat_axis = box.GetLength(axis) < 0.99 * box.GetLength(flat_axis) ? axis : flat_axis;
    }
    const double spacing = spacing_of(run.graph().centres, diagonal);
    Sizes sizes{std::clamp(0.27 * spacing, 0.001 * diagonal, 0.028 * diagonal), {}};
    sizes.facing.at(static_cast<std::size_t>(flat_axis)) = 1;
    return sizes;
}

}  // namespace foamscope::viz
