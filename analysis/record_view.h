// Reads one record out of a block's columns.
#pragma once

#include <cstdint>

#include "analysis/profile.h"

namespace foamscope::analysis {

constexpr double seconds(std::uint64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e9;
}

/// The part of a record that is kept by rank.
struct RecordView {
    std::uint64_t kind = 0;  ///< A format::RecordKind, or a later one.
    std::int64_t time_index = 0;
    double time_value = 0;
    Usage usage;
    std::map<std::uint32_t, Solves>
        equations;  ///< By index in the block's table; solved ones only.

    [[nodiscard]] bool is(format::RecordKind wanted) const {
        return kind == static_cast<std::uint64_t>(wanted);
    }
};

RecordView view_record(const format::Records& records, std::uint32_t index);

/// Adds the span that follows `sum`.
void append(Usage& sum, const Usage& next);
void append(Solves& sum, const Solves& next);

}  // namespace foamscope::analysis
