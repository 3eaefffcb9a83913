// One line of a CSV file.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/render/words.h"

namespace foamscope::analysis::csv {

/// Text is always quoted, for the spreadsheets that split at semicolons. What one of them would
/// take for a formula gets an apostrophe in front.
inline void append(std::string& line, std::string_view text) {
    const auto first = text.find_first_not_of(" \n");
    const bool is_formula = first != std::string_view::npos &&
                            std::string_view("=+-@").find(text[first]) != std::string_view::npos;
    line += is_formula ? "\"'" : "\"";
    std::string_view separator;
    for (const auto part : lines_of(text)) {
        line += std::exchange(separator, "\n");
        for (const char letter : printable(part)) {
            line.append(letter == '"' ? 2 : 1, letter);
        }
    }
    line += '"';
}

template <typename Number>
requires std::is_arithmetic_v<Number>
void append(std::string& line, Number number) {
    if constexpr (std::is_integral_v<Number>) {
        line += std::to_string(number);
    } else if (std::isfinite(number)) {
        line += fmt::format("{:.12g}", number);
    }
}

/// What was not measured is an empty field.
template <typename Value>
void append(std::string& line, const std::optional<Value>& value) {
    if (value) {
        append(line, *value);
    }
}

class Row {
public:
    template <typename... Values>
    Row& add(const Values&... values) {
        ((append(line_, values), line_ += ','), ...);
        return *this;
    }

    void write_to(std::ostream& out) const {
        out << std::string_view(line_).substr(0, line_.size() - 1) << "\r\n";
    }

private:
    std::string line_;
};

}  // namespace foamscope::analysis::csv
