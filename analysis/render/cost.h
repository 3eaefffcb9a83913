// What a run cost in processor time.
#pragma once

#include <optional>

#include "analysis/diagnosis.h"

namespace foamscope::analysis {

struct Cost {
    /// One for each recorded rank, but no more on a host than it has.
    std::uint64_t cores = 0;
    double run_s = 0;  ///< With start-up, unless steps were selected.
    /// What gains are shares of, as in the verdict: start-up counts only if it is a finding.
    double judged_s = 0;
    double used_h = 0;
    double mpi_h = 0;
    double avoidable_h = 0;  ///< What the findings could save: an estimate.

    /// The two overlap by an unknown amount, so this is the least that they add up to.
    [[nodiscard]] double wasted_h() const { return mpi_h > avoidable_h ? mpi_h : avoidable_h; }
};

/// Empty if no time was recorded.
std::optional<Cost> cost_of(const Diagnosis& diagnosis);

}  // namespace foamscope::analysis
