// Aligns the hosts' clocks from the traces themselves: nothing is received before it is sent, and
// the ranks leave a barrier or reduction at nearly the same moment. That costs the run no
// communication, follows any drift, and still works after a crash.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "analysis/trace/clock_curve.h"
#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

class ClockAligner {
public:
    /// Moves all times of a matched episode onto the lowest clock. Episodes must come in order.
    void align(Episode& episode);

    /// The largest of any clock; empty if none had to be aligned, or too briefly to tell.
    [[nodiscard]] std::optional<double> max_offset_s() const;
    [[nodiscard]] std::optional<double> max_drift() const;

private:
    std::map<std::uint32_t, Curve> histories_;
};

}  // namespace foamscope::analysis::trace
