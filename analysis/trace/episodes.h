// Reads a capture's traces, a part at a time.
#pragma once

#include <functional>
#include <optional>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

struct Reading {
    std::uint64_t traced_windows = 0;  ///< Selected, and traced on all ranks.
    bool hit_limit = false;
    std::uint32_t clocks = 0;
    std::optional<double> max_clock_offset_s;
    std::optional<double> max_clock_drift;
    std::vector<std::string> problems;
};

/// Visits the selected windows that all ranks traced, in order, or as many of them as hold about
/// `event_limit` events. In each episode, partners are matched, all times are on the first rank's
/// clock, and the waits are filled in.
Reading for_each_episode(const Profile& profile, std::uint64_t event_limit,
                         const Progress& progress,
                         const std::function<void(const Episode&)>& visit);

}  // namespace foamscope::analysis::trace
