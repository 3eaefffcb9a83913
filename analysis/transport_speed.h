// How much faster the single-copy transport moves a message than Open MPI's own shared memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace foamscope::analysis {

/// Unless it is told otherwise, the transport leaves smaller messages to MPI.
inline constexpr std::uint64_t large_message_from = std::uint64_t{64} << 10U;

/// For a message whose sender is free to copy half of it.
inline double transport_speedup(std::uint64_t bytes) {
    struct Point {
        double log2_bytes;
        double speedup;
    };
    // The cma engine in ping-pong with fresh data, and in broadcasts: see docs/findings.md.
    constexpr std::array<Point, 5> measured{
        {{16, 1.25}, {18, 1.55}, {20, 1.75}, {22, 1.9}, {24, 1.7}}};
    if (bytes < large_message_from) {
        return 1;
    }
    const double size = std::log2(static_cast<double>(bytes));
    const auto* above = std::ranges::upper_bound(measured, size, {}, &Point::log2_bytes);
    if (above == measured.end()) {
        return measured.back().speedup;
    }
    const auto* below = above - 1;
    return std::lerp(below->speedup, above->speedup,
                     (size - below->log2_bytes) / (above->log2_bytes - below->log2_bytes));
}

}  // namespace foamscope::analysis
