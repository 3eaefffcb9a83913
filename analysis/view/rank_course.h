// One rank's figures for a step, or for all steps up to one, in a time that does not grow with
// them.
#pragma once

#include "analysis/view/step_waits.h"
#include "analysis/view/table_builder.h"

namespace foamscope::analysis::view {

struct RankFigures {
    double compute_s = not_measured;
    double mpi_s = not_measured;
    double io_s = not_measured;
    double wait_s = not_measured;
    double caused_s = not_measured;
    double cells = not_measured;
    double parcels = not_measured;
    double resident_bytes = not_measured;
};

/// Those of the report.
RankFigures whole_run_of(std::uint32_t rank, const Diagnosis& diagnosis);

class RankCourse {
public:
    /// `steps` and `waits` outlive it.
    RankCourse(std::uint32_t rank, const std::vector<RankStep>& steps, const StepWaits& waits);

    [[nodiscard]] RankFigures at(std::size_t column) const;
    [[nodiscard]] RankFigures up_to(std::size_t column) const;

private:
    struct Sums {
        RankStep measured;
        double wait_s = 0;
        double caused_s = 0;
    };
    static constexpr std::size_t stride = 32;

    /// Adds the columns from `first` to before `end`.
    void add(Sums& sums, std::size_t first, std::size_t end) const;
    [[nodiscard]] RankFigures figures_of(const Sums& sums) const;

    const std::vector<RankStep>& steps_;
    const StepWaits& waits_;
    const StepWaits::Factors* factors_;
    std::vector<Sums> marks_;  ///< Of all columns before each multiple of the stride.
};

}  // namespace foamscope::analysis::view
