#include "analysis/grid.h"

#include <algorithm>
#include <bit>

namespace foamscope::analysis {
namespace {

// About 100 MB. Up to 8,192 ranks have all of their columns.
constexpr std::size_t max_cells = std::size_t{1} << 21U;

}  // namespace

void Grid::Cell::append(const Cell& next) {
    if (next.is_used) {
        time += next.time;
        written_bytes += next.written_bytes;
        cells = next.cells;
        parcels = next.parcels;
        resident_bytes = next.resident_bytes;
        is_used = true;
    }
}

void Grid::cover(std::int64_t first, std::int64_t last, std::uint32_t ranks) {
    if (columns_ == 0) {
        columns_ = std::bit_floor(
            std::clamp<std::size_t>(max_cells / ranks, 2, Profile::max_grid_columns));
        first_ = last_ = first;
    }
    first = std::min(first, first_);
    last = std::max(last, last_);
    while (static_cast<std::size_t>(column_of(last) - column_of(first)) >= columns_) {
        halve();
    }
    first_ = first;
    last_ = last;
}

void Grid::halve() {
    std::vector<Cell> merged;
    for (auto& [rank, cells] : rows_) {
        merged.assign(columns_, {});
        for (auto column = first_column(); column <= last_column(); ++column) {
            merged[slot_of(column >> 1)].append(cells[slot_of(column)]);
        }
        cells.swap(merged);
    }
    ++shift_;
}

std::span<Grid::Cell> Grid::row(std::uint32_t rank) {
    return rows_.try_emplace(rank, columns_).first->second;
}

void Grid::copy_to(std::map<std::uint32_t, Rank>& ranks,
                   std::span<const std::int64_t> columns) const {
    for (auto& [number, rank] : ranks) {
        rank.grid.resize(columns.size());
        const auto found = rows_.find(number);
        for (std::size_t index = 0; found != rows_.end() && index < columns.size(); ++index) {
            const auto& cell = found->second[slot_of(columns[index])];
            rank.grid[index] = {static_cast<float>(cell.time.compute_s),
                                static_cast<float>(cell.time.mpi_s),
                                static_cast<float>(cell.time.io_s),
                                cell.cells,
                                cell.parcels,
                                cell.resident_bytes};
        }
    }
}

}  // namespace foamscope::analysis
