// Applies a Selection to the records of a capture, block by block.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/coverage.h"
#include "analysis/record_view.h"
#include "analysis/selection.h"

namespace foamscope::analysis {

/// The selected part of a record of a program without steps, in seconds since its start-up.
struct Interval {
    std::uint32_t row = 0;
    double begin_s = 0;
    double end_s = 0;
};

struct Picked {
    Rows rows;  ///< All that count towards the sums; the next two are among them.
    Rows steps;
    std::vector<Interval> intervals;
    std::optional<double> startup_s;
};

/// Start-up and what follows the last step belong to no step and no time, so they are left out
/// once steps or times are selected.
class Selector {
public:
    explicit Selector(const Selection& selection) : selection_(selection) {}

    void restrict_to(Spans records) { only_ = std::move(records); }

    /// A record of a program without steps may reach over an end of the selected time. Its sums
    /// are then scaled to the part inside, so that all ranks cover the same span.
    Picked pick(std::uint32_t rank, format::Records& records);

    /// Whether the record was picked, or the greater part of it.
    [[nodiscard]] bool has_picked(std::uint32_t rank, std::uint64_t record) const;

    /// Why nothing was picked, and what the capture has instead. Empty if something was, or if
    /// it is not the selection's fault.
    [[nodiscard]] std::optional<std::string> mismatch(std::uint32_t rank_count) const;

private:
    struct Course {
        std::uint64_t elapsed_ns = 0;  ///< Over the intervals so far; lost ones leave no gap.
        Spans picked;
    };

    bool wants_step(const RecordView& view, std::uint32_t row);
    /// Returns the share of the record that is selected.
    double pick_interval(std::uint32_t row, double begin_s, double end_s, Picked& picked);

    Selection selection_;
    std::optional<Spans> only_;
    std::map<std::uint32_t, Course> courses_;
    Selection seen_;
    bool has_picked_ = false;
};

}  // namespace foamscope::analysis
