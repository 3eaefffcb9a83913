// The course of a run: Profile::series, and the grid of ranks that goes with it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "analysis/grid.h"
#include "analysis/record_view.h"
#include "analysis/selector.h"
#include "format/block.h"

namespace foamscope::analysis {

class StepSeries {
public:
    /// `rows` are steps, whose record numbers are below 2^62.
    void add(const format::Origin& origin, const RecordView& view, const RowSums& sums,
             const Rows& rows);

    [[nodiscard]] std::size_t size() const { return steps_.size(); }

    void move_to(Profile& profile);

private:
    [[nodiscard]] std::int64_t position_of(std::uint64_t record) const {
        return static_cast<std::int64_t>(record - origin_);
    }

    std::map<std::uint64_t, StepSums> steps_;  ///< Their means are still sums.
    std::uint64_t origin_ = 0;                 ///< The first step met, where a column begins.
    Grid grid_;
};

/// For a program without steps. Its ranks close their records at different moments, so each
/// record is spread evenly over the slices of elapsed time that it overlaps.
class SliceSeries {
public:
    void add(const format::Origin& origin, const RecordView& view, const RowSums& sums,
             std::span<const Interval> intervals);

    void move_to(Profile& profile);

private:
    [[nodiscard]] StepSums sums_of(std::int64_t column) const;

    Grid grid_;
    double end_s_ = 0;
    double recorded_s_ = 0;
    double records_ = 0;
};

}  // namespace foamscope::analysis
