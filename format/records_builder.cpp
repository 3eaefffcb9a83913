#include "format/records_builder.h"

#include <utility>

namespace foamscope::format {

void RecordsBuilder::add(std::span<const Cell> cells) {
    for (const auto& cell : cells) {
        if (has_room(1, max_values) || columns_.contains(cell.key)) {
            auto& values = columns_[cell.key];
            values.resize(count_ + 1);
            values.back() += cell.value;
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
    for (auto& [key, values] : std::exchange(columns_, {})) {
        values.resize(records.count);
        records.columns.push_back({key, std::move(values)});
    }
    return records;
}

}  // namespace foamscope::format
