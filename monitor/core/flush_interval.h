// The most time that a crash may lose.
#pragma once

#include <chrono>
#include <cmath>

namespace foamscope::monitor {

inline constexpr double default_flush_interval_s = 5;
inline constexpr double max_flush_interval_s = 86400;

/// These comparisons do not trap on a NaN.
inline bool is_flush_interval(double seconds) {
    return std::isgreaterequal(seconds, 0.0) && std::islessequal(seconds, max_flush_interval_s);
}

/// The default, if `seconds` is no flush interval.
inline std::chrono::nanoseconds flush_interval_of(double seconds) {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(
        is_flush_interval(seconds) ? seconds : default_flush_interval_s));
}

}  // namespace foamscope::monitor
