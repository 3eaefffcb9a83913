// Turns a list of rows into a Table, a column at a time.
#pragma once

#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "analysis/view/table.h"

namespace foamscope::analysis::view {

inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

template <typename T>
double real_of(const std::optional<T>& value) {
    return value ? static_cast<double>(*value) : not_measured;
}

/// Each `value` is a function of a row, or a pointer to its member. The rows outlive the builder.
template <typename Rows>
class TableBuilder {
public:
    explicit TableBuilder(const Rows& rows) : rows_(rows) {}

    void reals(std::string name, auto value) { add<Reals>(std::move(name), value); }
    void integers(std::string name, auto value) { add<Integers>(std::move(name), value); }
    void texts(std::string name, auto value) { add<Texts>(std::move(name), value); }

    [[nodiscard]] std::size_t index_of(const auto& row) const {
        return static_cast<std::size_t>(&row - rows_.data());
    }

    Table columns;

private:
    template <typename Values>
    void add(std::string name, auto value) {
        Values values;
        values.reserve(rows_.size());
        for (const auto& row : rows_) {
            values.push_back(static_cast<std::iter_value_t<Values>>(std::invoke(value, row)));
        }
        columns.push_back({std::move(name), std::move(values)});
    }

    const Rows& rows_;
};

}  // namespace foamscope::analysis::view
