// The time that uneven work costs, and what makes it uneven.
#pragma once

#include "analysis/findings/review.h"

namespace foamscope::analysis::rules {

enum class Cause : std::uint8_t { cells, refinement, parcels, chemistry, mesh_motion, other };

struct Imbalance {
    Cause cause = Cause::other;  ///< The one that costs most.
    double loss_s = 0;           ///< From all causes.
    std::string_view trend;      ///< "steady", "growing" or "moving".
    std::size_t busiest = 0;     ///< An index into Balance::ranks.
    /// The mean time of the cause's own work, against that of all other work.
    double weight = 0;
    std::string evidence;  ///< One sentence on the cause.
};

Imbalance imbalance_of(const Review& review);

/// A rank's sampled time in chemistry; 0 without samples.
double chemistry_time(const Profile& profile, const RankWork& rank);

}  // namespace foamscope::analysis::rules
