// Follows waits back to the work that they were waiting for.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/trace/segments.h"

namespace foamscope::analysis::trace {

struct Blame {
    std::uint32_t lane = 0;
    std::uint32_t scope = 0;
    double time_s = 0;
};

/// Replaces `blames` by what the late partner did while `call` waited for it. Where that one was
/// itself waiting, the blame passes on. The times add up to the call's wait.
void blame_wait(const Episode& episode, const Call& call, std::vector<Blame>& blames);

/// Visits the chain of work and transfer, free of waiting, that decided when the episode ended.
void for_each_critical_segment(const Episode& episode,
                               const std::function<void(const Lane&, const Segment&)>& visit);

}  // namespace foamscope::analysis::trace
