// Sums by rank and position, in a fixed number of columns: when a position does not fit, every
// two columns become one.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

class Grid {
public:
    struct Cell {
        Times time;
        double written_bytes = 0;
        float cells = 0;
        float parcels = 0;
        float resident_bytes = 0;
        bool is_used = false;

        /// Adds the span that follows this one.
        void append(const Cell& next);
    };

    /// Makes room for these positions, which are within 2^62 of 0. Rows get shorter for a run of
    /// very many `ranks`, which is the same on each call.
    void cover(std::int64_t first, std::int64_t last, std::uint32_t ranks);

    void halve();

    /// Valid until the next cover() or halve().
    std::span<Cell> row(std::uint32_t rank);

    [[nodiscard]] const auto& rows() const { return rows_; }
    [[nodiscard]] std::int64_t width() const { return std::int64_t{1} << shift_; }
    [[nodiscard]] std::int64_t column_of(std::int64_t position) const { return position >> shift_; }
    [[nodiscard]] std::int64_t first_column() const { return column_of(first_); }
    [[nodiscard]] std::int64_t last_column() const { return column_of(last_); }

    /// Where a column is in a row. Rows are rings, so that they can grow at either end.
    [[nodiscard]] std::size_t slot_of(std::int64_t column) const {
        return static_cast<std::size_t>(column) & (columns_ - 1);
    }

    /// Fills Rank::grid with these columns.
    void copy_to(std::map<std::uint32_t, Rank>& ranks, std::span<const std::int64_t> columns) const;

private:
    std::size_t columns_ = 0;  ///< A power of two; 0 before the first position.
    unsigned shift_ = 0;
    std::int64_t first_ = 0;
    std::int64_t last_ = 0;
    std::map<std::uint32_t, std::vector<Cell>> rows_;
};

}  // namespace foamscope::analysis
