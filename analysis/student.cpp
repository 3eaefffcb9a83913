#include "analysis/student.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace foamscope::analysis {

// With t = sqrt(degrees) * tan(angle), the density is proportional to cos(angle)^(degrees - 1):
// bounded, and on a finite range, so the midpoint rule serves.
double student_quantile(double probability, double degrees) {
    constexpr int slices = 4000;
    degrees = std::clamp(degrees, 1.0, 1e4);
    const double width = std::min(std::numbers::pi / 2, 10 / std::sqrt(degrees)) / slices;
    const auto area_of = [&](int slice) {
        return std::pow(std::cos((slice + 0.5) * width), degrees - 1);
    };
    double whole = 0;
    for (int slice = 0; slice < slices; ++slice) {
        whole += area_of(slice);
    }
    double left = (2 * probability - 1) * whole;
    int slice = 0;
    for (; slice < slices - 1 && area_of(slice) < left; ++slice) {
        left -= area_of(slice);
    }
    return std::sqrt(degrees) * std::tan((slice + left / area_of(slice)) * width);
}

}  // namespace foamscope::analysis
