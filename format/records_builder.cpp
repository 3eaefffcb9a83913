#include "format/records_builder.h"

#include <utility>

namespace foamscope::format {

// Records list nearly the same cells in the same order. A time step has pushed the builder out of
// the cache, so following that order is several times faster than searching for each key.
std::uint32_t RecordsBuilder::column_after(std::uint32_t previous, const ColumnKey& key) {
    if (previous != none) {
        if (const auto guess = columns_[previous].next;
            guess != none && columns_[guess].key == key) {
            return guess;
        }
    }
    auto found = numbers_.lower_bound(key);
    if (found == numbers_.end() || found->first != key) {
        if (!has_room(1, max_values)) {
            return none;
        }
        columns_.push_back({key});
        found = numbers_.emplace_hint(found, key, static_cast<std::uint32_t>(columns_.size() - 1));
    }
    if (previous != none) {
        columns_[previous].next = found->second;
    }
    return found->second;
}

void RecordsBuilder::add(std::span<const Cell> cells) {
    auto column = none;
    for (const auto& cell : cells) {
        column = column_after(column, cell.key);
        if (column != none) {
            entries_.push_back({column, count_, cell.value});
        }
    }
    ++count_;
}

Records RecordsBuilder::take() {
    Records records;
    records.first = first_;
    records.count = std::exchange(count_, 0);
    first_ += records.count;
    records.columns.reserve(columns_.size());
    std::vector<std::uint64_t*> values(columns_.size());
    for (const auto& [key, number] : numbers_) {
        records.columns.push_back({key, std::vector<std::uint64_t>(records.count)});
        values[number] = records.columns.back().values.data();
    }
    for (const auto& [column, row, value] : entries_) {
        values[column][row] += value;
    }
    numbers_.clear();
    columns_.clear();
    entries_.clear();
    return records;
}

}  // namespace foamscope::format
