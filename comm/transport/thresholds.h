// Turns measured times into the size from which each engine is used.
#pragma once

#include <span>

#include "comm/transport/engine_kind.h"

namespace foamscope::transport {

/// Of messages of one size, in any one unit. An engine that was not timed has `never`.
struct Timing {
    std::uint64_t bytes = 0;
    std::uint64_t native = 0;
    ByEngine<std::uint64_t> engines{never, never, never};
    std::uint64_t two_copies = never;  ///< MPI's own, through its queues.
};

/// The size from which each way is used. The engines come first.
struct Thresholds {
    ByEngine<std::uint64_t> engines{never, never, never};
    std::uint64_t two_copies = never;
};

/// An engine must be faster by this much to count as a gain, since the timings are few.
inline constexpr std::int64_t margin_per_mille = 50;

/// The timings are by rising size. Each way gets the size from which it gains most over what
/// would serve otherwise, summed over all larger sizes; so one stray timing does not decide.
Thresholds thresholds_from(std::span<const Timing> timings);

}  // namespace foamscope::transport
