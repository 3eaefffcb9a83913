// Aligns the hosts' clocks from the traces themselves: nothing is received before it is sent, and
// the ranks leave a barrier or reduction at nearly the same moment. That costs the run no
// communication, follows any drift, and still works after a crash.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

class ClockAligner {
public:
    /// Moves all times of a matched episode onto the lowest clock. Episodes must come in order.
    void align(Episode& episode);

    /// The largest of any clock; empty if none had to be aligned, or too briefly to tell.
    [[nodiscard]] std::optional<double> max_offset_s() const;
    [[nodiscard]] std::optional<double> max_drift() const;

    /// At `time_ns` on a clock, `offset_ns` is to be added to it.
    struct Knot {
        std::int64_t time_ns = 0;
        std::int64_t offset_ns = 0;
    };

private:
    struct History {
        Knot first;
        Knot last;
    };

    std::map<std::uint32_t, History> histories_;
};

}  // namespace foamscope::analysis::trace
