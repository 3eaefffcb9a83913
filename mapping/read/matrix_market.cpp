// Matrix Market's formats. Entry (i, j) is the traffic from rank i - 1 to rank j - 1.
#include <fmt/core.h>

#include <cmath>

#include "mapping/read/formats.h"
#include "mapping/read/lines.h"

namespace foamscope::mapping {
namespace {

struct Banner {
    bool is_array = false;
    bool is_pattern = false;
    bool is_general = false;
    bool is_skew = false;
};

std::string one_of(Lines& lines, std::initializer_list<std::string_view> words,
                   std::string_view what) {
    const auto word = lines.word();
    auto lower = lower_case(word);
    if (std::ranges::find(words, lower) == words.end()) {
        lines.fail_to_find(what, word);
    }
    return lower;
}

Banner read_banner(Lines lines) {
    lines.next_filled();
    one_of(lines, {"%%matrixmarket", "%matrixmarket"}, "the banner %%MatrixMarket");
    one_of(lines, {"matrix"}, "'matrix'");
    const auto layout = one_of(lines, {"coordinate", "array"}, "'coordinate' or 'array'");
    const auto field =
        one_of(lines, {"real", "double", "integer", "pattern"}, "'real', 'integer' or 'pattern'");
    const auto symmetry = one_of(lines, {"general", "symmetric", "hermitian", "skew-symmetric"},
                                 "'general', 'symmetric' or 'skew-symmetric'");
    if (layout == "array" && field == "pattern") {
        lines.fail("an array cannot be a pattern");
    }
    return {layout == "array", field == "pattern", symmetry == "general",
            symmetry == "skew-symmetric"};
}

class MatrixReader {
public:
    MatrixReader(std::string_view text, const std::string& origin)
        : banner_(read_banner({text, origin})), lines_(text, origin, "%") {}

    Graph read() {
        size_ = static_cast<std::uint32_t>(
            lines_.whole(lines_.any_word("the matrix's size"), "a number of rows", 1, max_ranks));
        const auto columns = lines_.whole(lines_.word(), "a number of columns", 1, max_ranks);
        if (columns != size_) {
            lines_.fail(fmt::format("the matrix is {} by {}, not square", size_, columns));
        }
        if (banner_.is_array) {
            read_array();
        } else {
            read_coordinates();
        }
        if (!lines_.rest().empty() || lines_.next_filled()) {
            lines_.fail("there are more entries than the header has");
        }
        Graph graph(size_, entries_);
        if (graph.edge_count() > max_edges) {
            fail_for_edges();
        }
        return graph;
    }

private:
    [[noreturn]] void fail_for_edges() const {
        lines_.fail(fmt::format("there are more than {} edges", max_edges));
    }

    void add(std::uint32_t row, std::uint32_t column, std::string_view word) {
        const bool has_sign = row == column || banner_.is_skew;
        const double weight = banner_.is_pattern ? 1
                              : has_sign         ? std::abs(lines_.real(word, "a value"))
                                                 : lines_.weight(word, "a weight");
        if (row != column && weight > 0) {
            if (entries_.size() == 2 * max_edges) {
                fail_for_edges();
            }
            entries_.push_back({row, column, weight});
        }
    }

    // By columns; without general, only from the diagonal down.
    void read_array() {
        lines_.finish();
        for (std::uint32_t column = 0; column < size_; ++column) {
            const auto first = banner_.is_general ? 0 : column + (banner_.is_skew ? 1 : 0);
            for (auto row = first; row < size_; ++row) {
                add(row, column, lines_.any_word("a value"));
            }
        }
    }

    void read_coordinates() {
        const auto count = lines_.whole(lines_.word(), "a number of entries", 0, UINT32_MAX);
        lines_.finish();
        std::vector<std::size_t> entry_lines;
        for (std::uint64_t entry = 0; entry < count; ++entry) {
            if (!lines_.next_filled()) {
                lines_.fail(fmt::format("the file ends after {} of {} entries", entry, count));
            }
            const auto row = lines_.whole(lines_.word(), "a row", 1, size_);
            const auto column = lines_.whole(lines_.word(), "a column", 1, size_);
            add(static_cast<std::uint32_t>(row - 1), static_cast<std::uint32_t>(column - 1),
                banner_.is_pattern ? "" : lines_.word());
            lines_.finish();
            entry_lines.resize(banner_.is_general ? 0 : entries_.size(), lines_.line);
        }
        if (!banner_.is_general) {
            check_one_triangle(entry_lines);
        }
    }

    // An entry may stand on either side of the diagonal. On both, it could count once or twice.
    void check_one_triangle(std::span<const std::size_t> entry_lines) const {
        const auto is_upper = [](const Edge& entry) { return entry.from < entry.to; };
        if (std::ranges::none_of(entries_, is_upper)) {
            return;
        }
        std::vector<std::pair<std::uint32_t, std::uint32_t>> lower;
        for (const auto& entry : entries_) {
            if (!is_upper(entry)) {
                lower.emplace_back(entry.from, entry.to);
            }
        }
        std::ranges::sort(lower);
        for (std::size_t index = 0; index < entries_.size(); ++index) {
            const auto& entry = entries_[index];
            if (std::ranges::binary_search(lower, std::pair(entry.to, entry.from))) {
                Place{lines_.origin, entry_lines[index]}.fail(
                    fmt::format("both ({0}, {1}) and ({1}, {0}) are given; leave one out, or put "
                                "'general' in the banner",
                                entry.from + 1, entry.to + 1));
            }
        }
    }

    Banner banner_;
    Lines lines_;
    std::uint32_t size_ = 0;
    std::vector<Edge> entries_;
};

}  // namespace

Graph parse_matrix_market(std::string_view text, const std::string& origin) {
    return MatrixReader(text, origin).read();
}

}  // namespace foamscope::mapping
