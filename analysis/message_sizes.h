// How large a run's messages are, from the sums that cover all of it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

/// The histograms count a message on both of its sides, and a collective once on each rank.
struct MessageSizes {
    /// Of the point-to-point messages that were sent within hosts.
    std::optional<std::uint64_t> mean_local_bytes;
    /// Of all messages and collectives, those that reach large_message_from.
    std::optional<double> large_share;
    double most_large_bytes = 0;  ///< A bound on their bytes, over all ranks.
    /// The calls in which those may have been copied.
    std::vector<std::string> calls_with_large;
};

/// The large messages of the calls that `is_left_out` names count as small.
MessageSizes message_sizes_of(const Profile& profile,
                              const std::function<bool(const std::string&)>& is_left_out = {});

}  // namespace foamscope::analysis
