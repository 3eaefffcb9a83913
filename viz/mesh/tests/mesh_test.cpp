#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>
#include <zlib.h>

#include "format/tests/support.h"
#include "viz/mesh/cell_order.h"
#include "viz/mesh/error.h"
#include "viz/mesh/lists.h"

namespace foamscope::mesh {
namespace {

using ::testing::HasSubstr;
using testing::TemporaryDirectory;
using ::testing::ThrowsMessage;
using testing::write_file;

template <class Number>
Number pick(Number from, Number to) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(from, to));
}

bool coin() { return pick(0, 2) == 1; }

template <class Number>
std::string bytes_of(Number number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string gap() {
    return *rc::gen::element<std::string>(" ", "\n", "\r\n", "\t", " // 1 (\n", " //\r",
                                          "/* ) \" */");
}

// One of the ways in which OpenFOAM writes labels.
struct Style {
    bool is_binary = coin();
    bool is_wide = coin();

    [[nodiscard]] std::string header() const {
        return "/* banner */\nFoamFile" + gap() + "{ format " + (is_binary ? "binary" : "ascii") +
               "; arch \"LSB;label=" + (is_wide ? "64" : "32") +
               ";scalar=64\"; note \"a \\\" }\"; meta { names 1(a); } }" + gap();
    }

    [[nodiscard]] std::string list(const Labels& labels) const {
        const auto count = std::to_string(labels.size()) + gap();
        std::string items;
        for (const auto label : labels) {
            items += !is_binary ? std::to_string(label) + gap()
                     : is_wide  ? bytes_of(std::int64_t{label})
                                : bytes_of(label);
        }
        return is_binary && labels.empty() ? count
                                           : (is_binary || coin() ? count : "") + "(" + items + ")";
    }
};

Labels some_labels() {
    return *rc::gen::container<Labels>(rc::gen::exec([] { return pick(0, INT32_MAX); }));
}

template <class Read>
auto read_as(const std::string& bytes, const Read& read, bool gzipped = false) {
    const TemporaryDirectory folder;
    const auto path = folder.path() / "list";
    auto* out = gzopen(path.c_str(), gzipped ? "wb1" : "wbT");
    gzfwrite(bytes.data(), 1, bytes.size(), out);
    gzclose(out);
    FoamFile file(path);
    return read(file);
}

Labels labels_in(const std::string& bytes, bool gzipped = false) {
    return read_as(
        bytes, [](FoamFile& file) { return read_labels(file); }, gzipped);
}

std::string collated(const Style& style, const std::vector<Labels>& lists) {
    std::string bytes = "FoamFile { format binary; class decomposedBlockData; }\n";
    for (const auto& labels : lists) {
        const auto share = (&labels == lists.data() ? style.header() : "") + style.list(labels);
        bytes += "// processor\n" + std::to_string(share.size()) + "\n(" + share + ")\n";
    }
    return bytes;
}

std::string zones(const Style& style, const Labels& cells) {
    return style.header() + "2 (a(1) { cellLabels List<label> " + style.list(cells) +
           "; } b { skipped nonuniform List<label> " + style.list(cells) + "; })";
}

RC_GTEST_PROP(Lists, LabelsAreReadAsWritten, ()) {
    const Style style;
    const auto labels = some_labels();
    // The reader's buffer of 64 KiB then ends somewhere in the file.
    const std::string padding(pick<std::size_t>(65200, 65536), ' ');
    RC_ASSERT(labels_in(padding + style.header() + style.list(labels), coin()) == labels);
}

RC_GTEST_PROP(Lists, ZonesAreReadAndOtherListsSkipped, ()) {
    const auto cells = some_labels();
    const auto found = read_as(zones({}, cells), read_zones, coin());
    RC_ASSERT(found.size() == 2U);
    RC_ASSERT(found.at("a(1)") == cells);
}

RC_GTEST_PROP(Lists, EachRankGetsItsShareOfACollatedFile, ()) {
    const TemporaryDirectory folder;
    const auto split = pick<std::size_t>(1, 4);
    std::vector<Labels> lists(4);
    std::ranges::generate(lists, some_labels);
    lists[0].resize(coin() ? 17000 : lists[0].size());
    const auto middle = lists.begin() + static_cast<std::ptrdiff_t>(split);
    const Style style{.is_binary = lists[0].size() == 17000 || coin()};
    write_file(folder.path() / ("processors4_0-" + std::to_string(split - 1)) / "list",
               collated(style, {lists.begin(), middle}));
    write_file(folder.path() / ("processors4_" + std::to_string(split) + "-3") / "list",
               collated({}, {middle, lists.end()}));
    Parts parts(processor_folders(folder.path()));
    for (const std::uint32_t rank : {3U, 0U, 2U, 1U}) {
        auto file = parts.open(rank, "list");
        RC_ASSERT(read_labels(file) == lists[rank]);
    }
}

RC_GTEST_PROP(Lists, AListThatIsCutShortIsAnError, ()) {
    const Style style;
    auto labels = some_labels();
    labels.push_back(1);
    const auto bytes = style.header() + style.list(labels);
    RC_ASSERT_THROWS_AS(labels_in(bytes.substr(0, pick<std::size_t>(0, bytes.size())), coin()),
                        MeshError);
}

RC_GTEST_PROP(Lists, DamageGivesNothingWorseThanAnError, ()) {
    const Style style;
    const auto labels = some_labels();
    auto bytes = *rc::gen::element(style.header() + style.list(labels), zones(style, labels),
                                   collated(style, {labels, labels}));
    for (int left = pick(1, 5); left > 0; --left) {
        bytes[pick<std::size_t>(0, bytes.size())] =
            *rc::gen::elementOf(std::string("(){};/*\"-09 \xff\0", 14));
    }
    const std::vector<std::function<void(FoamFile&)>> readers{
        [](FoamFile& file) { read_labels(file); },
        [](FoamFile& file) { file.shares(2); },
        read_extent,
        read_patches,
        read_zones,
        read_parcel_cells};
    for (const auto& read : readers) {
        try {
            read_as(bytes, read);
        } catch (const MeshError& error) {
            RC_ASSERT(std::string(error.what()).find("/list, ") != std::string::npos);
        }
    }
}

TEST(Lists, ShortUniformAndResavedLists) {
    EXPECT_EQ(labels_in("3{7}"), (Labels{7, 7, 7}));
    EXPECT_EQ(labels_in("0()"), Labels());
    EXPECT_EQ(labels_in("\xEF\xBB\xBF"
                        "FoamFile{format ascii;}\r\n2(4 +5)// no newline"),
              (Labels{4, 5}));
}

TEST(Lists, ErrorsNameTheLineAndTheCause) {
    const std::vector<std::pair<std::string, std::string>> files{
        {"2\n(\n1\nx\n)", "list, line 4: expected a whole number, found 'x'"},
        {"2(1 2 3)", "expected ')', found '3'"},
        {"1(-1)", "the label -1 is not from 0 to 2147483646"},
        {"2000000000{1}", "where 0 to 1048576 can be"},
        {"2000000000(1", "it ends too early"},
        {"9000000000(", "where 0 to 2147483647 can be"},
        {std::string(70000, '1'), "longer than 65536 bytes"},
        {"FoamFile { a " + std::string(1000000, '{'), "it ends too early"},
        {"FoamFile { format binary; arch \"MSB\"; }", "big-endian"},
        {std::string("\x1f\x8b\x08\0\0\0\0\0\0\3\xff\xff", 12), "compressed data is damaged"}};
    for (const auto& file : files) {
        EXPECT_THAT([&] { labels_in(file.first); },
                    ThrowsMessage<MeshError>(HasSubstr(file.second)));
    }
}

TEST(Lists, APipeIsNotOpened) {
    const TemporaryDirectory folder;
    ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
    EXPECT_THAT([&] { FoamFile(folder.path() / "pipe"); },
                ThrowsMessage<MeshError>(HasSubstr("not a regular file")));
}

TEST(Lists, PointsInSinglePrecision) {
    std::string bytes = "FoamFile { format binary; arch \"LSB;label=32;scalar=32\"; } 2(";
    for (const float coordinate : {1.F, -2.F, 3.F, 3.F, -4.F, 3.F}) {
        bytes += bytes_of(coordinate);
    }
    const auto extent = read_as(bytes + ")", read_extent);
    EXPECT_EQ(extent.mean, (Point{2, -3, 3}));
    EXPECT_EQ(extent.low, (Point{1, -4, 3}));
    EXPECT_EQ(extent.high, (Point{3, -2, 3}));
}

// Appends cells as the reader does, some of them split. `ranks` gets the rank of every piece.
void append(const Labels& cell_ranks, std::vector<PointRange>& cells, Labels& ranks) {
    std::int64_t first = 0;
    for (const auto& cell : cells) {
        first = std::max(first, cell.highest + 1);
    }
    auto centre = first + 9;
    std::vector<std::pair<PointRange, std::int32_t>> further;
    for (const auto rank : cell_ranks) {
        const auto pieces = pick<std::size_t>(0, 3);
        cells.push_back({first + pick(0, 2), pieces > 0 ? centre++ : first + pick(2, 9)});
        ranks.push_back(rank);
        further.insert(further.end(), pieces, {cells.back(), rank});
    }
    for (const auto& [cell, rank] : further) {
        cells.push_back(cell);
        ranks.push_back(rank);
    }
}

RC_GTEST_PROP(CellOrder, ThePiecesOfAPolyhedronGetItsRank, ()) {
    const auto cell_ranks = some_labels();
    std::vector<PointRange> cells;
    Labels ranks;
    append(cell_ranks, cells, ranks);
    RC_ASSERT(ranks_of_split(cells, cell_ranks) == ranks);
    cells.push_back({0, INT32_MAX});
    RC_ASSERT(!ranks_of_split(cells, cell_ranks));
}

RC_GTEST_PROP(CellOrder, AppendedProcessorsAreToldApart, ()) {
    std::vector<Piece> pieces;
    std::vector<PointRange> cells;
    Labels ranks;
    for (std::uint32_t rank = 1; rank < 10; rank += 2) {
        pieces.push_back({rank, pick<std::uint64_t>(0, 6)});
        append(Labels(pieces.back().cells, static_cast<std::int32_t>(rank)), cells, ranks);
    }
    RC_ASSERT(ranks_of_appended(cells, pieces) == ranks);
    pieces.push_back({11, 1});
    RC_ASSERT(!ranks_of_appended(cells, pieces));
}

TEST(CellOrder, ProcessorsShareNoPoints) {
    const std::vector<PointRange> cells{{0, 7}, {4, 11}};
    EXPECT_FALSE(ranks_of_appended(cells, std::vector<Piece>{{0, 1}, {1, 1}}));
}

}  // namespace
}  // namespace foamscope::mesh
