#include "analysis/render/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/render/words.h"

namespace foamscope::analysis {

Table::Table(std::string title, std::string alignment, Row header)
    : title_(std::move(title)), alignment_(std::move(alignment)) {
    if (!header.empty()) {
        rows_.push_back(std::move(header));
    }
}

void Table::add(Row row) {
    for (auto& cell : row) {
        cell = fmt::format("{:.100}", printable(cell));
    }
    rows_.push_back(std::move(row));
    has_rows_ = true;
}

std::string Table::render() const {
    if (!has_rows_) {
        return {};
    }
    std::vector<std::size_t> widths(alignment_.size());
    for (const auto& row : rows_) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const auto characters = std::count_if(
                row[column].begin(), row[column].end(),
                [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
            widths.at(column) = std::max(widths.at(column), static_cast<std::size_t>(characters));
        }
    }
    auto text = "\n" + title_ + "\n";
    for (const auto& row : rows_) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += alignment_[column] == 'l'
                        ? fmt::format("  {:<{}}", row[column], widths[column])
                        : fmt::format("  {:>{}}", row[column], widths[column]);
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

}  // namespace foamscope::analysis
