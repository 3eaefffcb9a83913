#pragma once

#include <cstdint>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

/// One step of the episode or, without steps, all of it. Of many ranks it shows the busiest, the
/// idlest, and others spread evenly.
Timeline timeline_of(const Episode& episode, std::uint64_t window,
                     const Range<std::uint32_t>& ranks);

}  // namespace foamscope::analysis::trace
