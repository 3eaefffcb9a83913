// The times at which a viewer shows a run's steps.
#pragma once

#include <optional>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis::view {

struct Clock {
    /// One for each of Profile::series; finite and strictly rising.
    std::vector<double> times;
    /// From this entry on, they are not the recorded ones.
    std::optional<std::size_t> first_moved;

    /// The entry whose time is nearest, since the name of a time directory is rounded.
    [[nodiscard]] std::size_t entry_at(double time) const;
    /// From the start of the first step to the end of the last, with room for rounding.
    [[nodiscard]] bool covers(double time) const;
};

/// Where a recorded time repeats or goes back, it and all later ones are moved on by as much as
/// makes it one step later.
Clock clock_of(const std::vector<StepSums>& series);

}  // namespace foamscope::analysis::view
