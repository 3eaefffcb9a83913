#pragma once

#include <concepts>

namespace foamscope::analysis {

constexpr double seconds(std::integral auto nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e9;
}

}  // namespace foamscope::analysis
