// Which partners a call could not finish without, and how long it waited for them.
#pragma once

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

/// One partner, or the first `members` to enter a collective; or nothing.
struct Need {
    WaitKind kind{};
    Place last;  ///< Of those needed, the one that came last.
    std::uint32_t members = 0;
    bool is_known = true;
};

/// Only after find_waits().
Need need_of(const Episode& episode, const Call& call, const Operation& operation);

/// Fills in each call's wait. The episode must be matched, and on one clock.
void find_waits(Episode& episode);

}  // namespace foamscope::analysis::trace
