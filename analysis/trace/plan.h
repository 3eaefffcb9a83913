// Chooses, from the blocks' labels alone, which traces to read, and groups them into episodes.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis::trace {

struct PlannedEpisode {
    std::uint64_t first_window = 0;
    std::uint64_t last_window = 0;
    bool of_steps = false;
    bool is_cut = false;
    std::uint64_t events = 0;
    double share = 1;                       ///< Of each rank's events, to be read from the start.
    std::vector<const TraceBlock*> blocks;  ///< By rank, and then in order of time.

    [[nodiscard]] std::uint64_t windows() const { return last_window - first_window + 1; }
};

struct Plan {
    std::vector<PlannedEpisode> episodes;  ///< In order of time.
    std::uint64_t traced_windows = 0;      ///< Before the limit was applied.
    bool hit_limit = false;
};

/// The plan points into `profile`.
Plan plan_episodes(const Profile& profile, std::uint64_t event_limit);

}  // namespace foamscope::analysis::trace
