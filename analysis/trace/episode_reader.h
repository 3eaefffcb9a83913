// Turns the blocks of a planned episode into lanes, each on its own host's clock.
#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "analysis/trace/episode.h"
#include "analysis/trace/plan.h"

namespace foamscope::analysis::trace {

class EpisodeReader {
public:
    explicit EpisodeReader(const Profile& profile) : profile_(profile) {}

    /// A damaged block ends its lane, and cuts the episode. Empty if that leaves a lane nothing.
    std::optional<Episode> read(const PlannedEpisode& planned);

    [[nodiscard]] std::uint32_t clocks() const {
        return static_cast<std::uint32_t>(clocks_.size());
    }

    /// One sentence on the damage met so far; or empty.
    [[nodiscard]] std::string problem() const;

private:
    std::optional<format::Events> load(const TraceBlock& block);

    const Profile& profile_;
    std::map<std::string, std::uint32_t> clocks_;  ///< By host.
    std::ifstream file_;
    std::uint32_t file_number_ = none;
    std::uint64_t damaged_blocks_ = 0;
    std::string first_damage_;
};

}  // namespace foamscope::analysis::trace
