// Turns records, which arrive one at a time and sparse, into the columns of a block.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "format/records.h"

namespace foamscope::format {

struct Cell {
    ColumnKey key;
    std::uint64_t value = 0;
};

class RecordsBuilder {
public:
    /// Whether the block stays within `values` even if every one of `cells` opens a column.
    [[nodiscard]] bool has_room(std::size_t cells, std::size_t values) const {
        return (columns_.size() + cells) * (std::size_t{count_} + 1) <= values;
    }

    [[nodiscard]] bool empty() const { return count_ == 0; }

    /// Adds one record. Cells with equal keys add up, and absent ones read as 0. Columns that
    /// would take the block past max_values are dropped, so put the dispensable cells last.
    void add(std::span<const Cell> cells);

    /// The records added since the last call, without their tables.
    Records take();

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Known {
        ColumnKey key;
        std::uint32_t next = none;  ///< The column of the cell that last followed one of these.
    };
    struct Entry {
        std::uint32_t column = 0;
        std::uint32_t row = 0;
        std::uint64_t value = 0;
    };

    /// Opens the column if it is new; none if there is no room for that.
    std::uint32_t column_after(std::uint32_t previous, const ColumnKey& key);

    std::uint64_t first_ = 0;
    std::uint32_t count_ = 0;
    std::vector<Known> columns_;
    std::map<ColumnKey, std::uint32_t> numbers_;
    std::vector<Entry> entries_;
};

}  // namespace foamscope::format
