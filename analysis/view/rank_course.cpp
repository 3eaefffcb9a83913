#include "analysis/view/rank_course.h"

namespace foamscope::analysis::view {

RankFigures whole_run_of(std::uint32_t rank, const Diagnosis& diagnosis) {
    const auto found = diagnosis.profile.ranks.find(rank);
    if (found == diagnosis.profile.ranks.end()) {
        return {};
    }
    const auto& usage = found->second.usage;
    const auto& waits = diagnosis.waits;
    const auto* own = waits && waits->ranks.contains(rank) ? &waits->ranks.at(rank) : nullptr;
    return {usage.time.compute_s,
            usage.time.mpi_s,
            usage.time.io_s,
            own != nullptr ? own->wait_s : not_measured,
            own != nullptr ? own->caused_s : not_measured,
            real_of(usage.cells),
            real_of(usage.parcels),
            real_of(usage.resident_bytes)};
}

RankCourse::RankCourse(std::uint32_t rank, const std::vector<RankStep>& steps,
                       const StepWaits& waits)
    : steps_(steps),
      waits_(waits),
      factors_(waits.factors_of(rank)),
      marks_(1 + steps.size() / stride) {
    for (std::size_t mark = 1; mark < marks_.size(); ++mark) {
        add(marks_[mark] = marks_[mark - 1], (mark - 1) * stride, mark * stride);
    }
}

void RankCourse::add(Sums& sums, std::size_t first, std::size_t end) const {
    for (auto column = first; column < end; ++column) {
        const auto& step = steps_[column];
        sums.measured.append(step);
        if (factors_ != nullptr && step.is_recorded) {
            sums.wait_s += waits_.wait_s(*factors_, column, seconds(step.mpi_ns));
            sums.caused_s += waits_.caused_s(*factors_, column, seconds(step.mpi_ns));
        }
    }
}

RankFigures RankCourse::figures_of(const Sums& sums) const {
    const auto& step = sums.measured;
    if (!step.is_recorded) {
        return {};
    }
    const auto size = [](std::uint32_t value) {
        return value == RankStep::unknown ? not_measured : value;
    };
    return {seconds(step.compute_ns),
            seconds(step.mpi_ns),
            seconds(step.io_ns),
            factors_ != nullptr ? sums.wait_s : not_measured,
            factors_ != nullptr ? sums.caused_s : not_measured,
            size(step.cells),
            size(step.parcels),
            step.resident_bytes > 0 ? static_cast<double>(step.resident_bytes) : not_measured};
}

RankFigures RankCourse::at(std::size_t column) const {
    Sums sums;
    add(sums, column, column + 1);
    return figures_of(sums);
}

RankFigures RankCourse::up_to(std::size_t column) const {
    auto sums = marks_[column / stride];
    add(sums, column / stride * stride, column + 1);
    return figures_of(sums);
}

}  // namespace foamscope::analysis::view
