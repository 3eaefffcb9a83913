// Spreads each rank's waiting, which is known for the whole run, over the steps.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/diagnosis.h"
#include "analysis/view/history.h"
#include "analysis/view/table_builder.h"

namespace foamscope::analysis::view {

/// MPI time is measured in every step. What a rank has beyond the step's least is first taken for
/// waiting, and the rest of its waiting is spread by that least. The blame for a step's waiting
/// goes mostly to the ranks with the least MPI time, fitted so that each has its own total.
///
/// What follows the last step takes its part too, so the steps add up to a little less.
class StepWaits {
public:
    /// What turns one rank's MPI times into its two figures.
    struct Factors {
        double of_excess = 0;
        double of_least = 0;
        double of_blame = 0;
    };

    StepWaits(const History& history, const Diagnosis& diagnosis);

    /// Null if the rank's waiting is unknown.
    [[nodiscard]] const Factors* factors_of(std::uint32_t rank) const;

    /// For a column that the rank has. The first is at most `mpi_s`.
    [[nodiscard]] double wait_s(const Factors& rank, std::size_t column, double mpi_s) const;
    [[nodiscard]] double caused_s(const Factors& rank, std::size_t column, double mpi_s) const;

    /// Over the ranks whose waiting is known; NaN if there are none.
    [[nodiscard]] double mean_wait_s(std::size_t column) const {
        const auto& step = steps_[column];
        return step.ranks > 0 ? step.wait_s / step.ranks : not_measured;
    }

private:
    struct Step {
        double least_s = std::numeric_limits<double>::infinity();
        double mean_s = 0;
        double ranks = 0;
        double wait_s = 0;  ///< Summed over ranks.
        double of_blame = 1;
    };
    struct Row;

    void fit_waits(const Row& row);
    void fit_blame(const std::vector<Row>& rows);

    std::vector<Step> steps_;  ///< One for each column, and one for the time outside all steps.
    std::map<std::uint32_t, Factors> ranks_;
};

}  // namespace foamscope::analysis::view
