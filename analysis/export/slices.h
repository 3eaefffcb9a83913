// The traces as both trace formats want them: nested slices of time, and messages with two ends.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "analysis/trace/episode.h"

namespace foamscope::analysis {

inline constexpr std::uint64_t no_event_limit = std::numeric_limits<std::int64_t>::max();

struct Slice {
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;
    std::size_t depth = 0;
    std::uint32_t scope = 0;  ///< An index into Profile::scopes.
    const trace::Call* call = nullptr;
    std::optional<std::int64_t> step = {};  ///< Only the root scope has it, once for each step.
};

/// In order of beginning, a parent before its children. Each lies inside its parent, and after
/// its elder sibling.
std::vector<Slice> slices_of(const Profile& profile, const trace::Episode& episode,
                             const trace::Lane& lane);

struct ExportedEpisode {
    const trace::Episode& episode;
    std::vector<const trace::Lane*> lanes;  ///< Those of the selected ranks.
    /// For each message, the call that completed its receive. Unknown unless both ends are in
    /// `lanes`: other tools pair sends and receives by their order, which a lone end would upset.
    std::vector<trace::Place> arrivals;
    std::uint64_t messages_before = 0;  ///< In earlier episodes.
    std::int64_t origin_ns = 0;         ///< The export's time 0.

    /// Whether this is one end of a message that has arrived.
    [[nodiscard]] bool is_delivered(const trace::Operation& operation) const {
        const bool is_end =
            operation.role == format::Role::sender || operation.role == format::Role::receiver;
        return is_end && operation.meeting < arrivals.size() &&
               arrivals[operation.meeting].is_known();
    }
};

/// Visits all of the selected traces, and adds the damage that it meets to the profile's
/// problems. Throws format::CaptureError, saying what to do, if there is nothing to visit.
void export_episodes(Profile& profile, const Progress& progress,
                     const std::function<void(const ExportedEpisode&)>& visit);

/// Empty if it is unknown.
std::string host_of(const Profile& profile, std::uint32_t rank);

}  // namespace foamscope::analysis
