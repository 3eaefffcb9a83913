// How large the graph's glyphs are, and from which side it is best seen.
#pragma once

#include "analysis/view/run.h"

namespace foamscope::viz {

struct Sizes {
    double radius = 1;                      ///< Of a rank's ball.
    analysis::view::Point facing{0, 0, 1};  ///< The axis along which the case is thinnest.
};

Sizes sizes_of(const analysis::view::Run& run);

}  // namespace foamscope::viz
