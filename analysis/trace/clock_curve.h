// How far one clock is from another, as time goes on.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace foamscope::analysis::trace {

inline constexpr std::int64_t max_time_ns = std::int64_t{1} << 60U;

/// At `time_ns` on a clock, `offset_ns` is to be added to it.
struct Knot {
    std::int64_t time_ns = 0;
    std::int64_t offset_ns = 0;
};

/// Straight between its knots, which are in order, and level beyond them. It has at least one.
using Curve = std::vector<Knot>;

std::int64_t aligned(const Curve& curve, std::int64_t time_ns);

/// A slope that stray knots do not move; empty if they lie too close together in time.
std::optional<double> drift_of(const Curve& curve);

/// What a short stretch of time says of the offset: sure bounds, and unsure guesses.
struct Bin {
    std::int64_t time_ns = 0;
    std::int64_t least = -2 * max_time_ns;
    std::int64_t most = 2 * max_time_ns;
    std::vector<std::int64_t> guesses;
};

/// `last` is where the clock is thought to be if the bins leave it open.
Curve fit_curve(std::vector<Bin> bins, Knot last);

}  // namespace foamscope::analysis::trace
