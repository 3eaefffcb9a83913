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
    std::uint64_t first_ = 0;
    std::uint32_t count_ = 0;
    std::map<ColumnKey, std::vector<std::uint64_t>> columns_;
};

}  // namespace foamscope::format
