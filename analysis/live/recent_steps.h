// The latest steps of a run, in bounded memory: how fast they went, and where their time did.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/live/status.h"
#include "analysis/record_sums.h"

namespace foamscope::analysis::live {

/// One rank over some span.
struct Load {
    double wall_s = 0;
    double mpi_s = 0;
};

/// Without its host. Empty unless two ranks have worked.
std::optional<SlowestRank> slowest_of(const std::map<std::uint32_t, Load>& loads);

class RecentSteps {
public:
    void add(const AddedSteps& added);

    [[nodiscard]] std::optional<LastStep> last() const;

    /// Over the last minute, but over 10 to 2,000 steps.
    [[nodiscard]] std::optional<Pace> pace() const;

private:
    struct RankStep {
        std::uint32_t rank = 0;
        float wall_s = 0;
        float mpi_s = 0;
    };
    struct Sums {
        LastStep step;
        Breakdown over_ranks;
        std::vector<RankStep> ranks;
    };

    std::map<std::uint64_t, Sums> steps_;  ///< By record number.
};

}  // namespace foamscope::analysis::live
