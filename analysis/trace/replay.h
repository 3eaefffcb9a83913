#pragma once

#include <cstdint>
#include <functional>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

/// How much sooner the episode's last rank would end on a network that takes no time. Computing
/// takes as long as it did, and a call ends once the partners that it needs have come.
std::int64_t time_lost_to_transfer(const Episode& episode);

/// The same if only the point-to-point messages between hosts were as quick as those within one.
/// It includes the waiting that they cause further on.
std::int64_t time_lost_between_hosts(const Episode& episode);

/// A call's transfer time on another network, in nanoseconds.
using TransferTime = std::function<std::int64_t(const Lane&, const Call&)>;

/// The same on any network that is nowhere slower. An empty one takes no time.
std::int64_t time_gained_with(const Episode& episode, const TransferTime& network);

}  // namespace foamscope::analysis::trace
