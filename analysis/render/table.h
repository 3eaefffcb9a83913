// A titled table of aligned text.
#pragma once

#include <string>
#include <vector>

namespace foamscope::analysis {

class Table {
public:
    using Row = std::vector<std::string>;

    /// `alignment` has an 'l' or 'r' for each column. The header may be empty.
    Table(std::string title, std::string alignment, Row header);

    /// Cells are made printable, and cut at 100 characters.
    void add(Row row);

    /// Begins with a blank line; is empty if no row was added.
    [[nodiscard]] std::string render() const;

private:
    std::string title_;
    std::string alignment_;
    std::vector<Row> rows_;
    bool has_rows_ = false;
};

}  // namespace foamscope::analysis
