// Named columns of equal length, as a viewer takes them.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace foamscope::analysis::view {

/// NaN stands for "not measured".
using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;
/// Valid UTF-8, without control characters other than newlines.
using Texts = std::vector<std::string>;

struct Column {
    std::string name;  ///< The key of `foamscope report --json`, where there is one.
    std::variant<Reals, Integers, Texts> values;
};

using Table = std::vector<Column>;

}  // namespace foamscope::analysis::view
