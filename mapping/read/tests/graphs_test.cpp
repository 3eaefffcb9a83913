#include <zlib.h>

#include <numeric>

#include "mapping/read/tests/support.h"

namespace foamscope::mapping {
namespace {

Graph graph_of(std::uint32_t size, const std::vector<Edge>& edges, std::vector<double> loads = {}) {
    return {size, edges, std::move(loads)};
}

Graph parsed(const std::string& bytes) { return parse_graph(bytes, "input"); }

void read_any_graph(const std::filesystem::path& file) { read_graph(file); }

std::string gzipped(const std::string& bytes) {
    const testing::TemporaryDirectory folder;
    const auto path = folder.path() / "packed";
    auto* out = gzopen(path.c_str(), "wb1");
    gzfwrite(bytes.data(), 1, bytes.size(), out);
    gzclose(out);
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
}

template <class Number>
std::string word(Number number) {
    return std::to_string(static_cast<std::int64_t>(number)) + " ";
}

template <class Number>
std::string word_if(bool is_wanted, Number number) {
    return is_wanted ? word(number) : "";
}

// A random graph, and the ways to write it.
struct Sample {
    Dice dice;
    bool has_loads;
    bool has_weights = dice.coin();
    Graph graph;

    Sample(std::uint32_t seed, bool may_have_loads)
        : dice(seed), has_loads(may_have_loads && dice.coin()) {
        const auto size = dice.roll(1, 9);
        std::vector<Edge> edges;
        std::vector<double> loads;
        for (std::uint32_t from = 0; from < size; ++from) {
            loads.push_back(has_loads ? dice.roll(0, 9) : 1);
            for (auto to = from + dice.roll(1, 4); to < size; to += dice.roll(1, 4)) {
                edges.push_back({from, to, has_weights ? dice.roll(1, 99) : 1.0});
            }
        }
        graph = {size, edges, loads};
    }

    std::vector<Arc> shuffled_arcs(std::uint32_t vertex) {
        std::vector<Arc> arcs(graph.arcs(vertex).begin(), graph.arcs(vertex).end());
        dice.shuffle(arcs);
        return arcs;
    }

    std::string metis() {
        const bool has_sizes = dice.coin();
        const bool has_more_loads = has_loads && dice.coin();
        const int code = 100 * int{has_sizes} + 10 * int{has_loads} + int{has_weights};
        auto text = dice.one_of({"", "% a\n\n"}) + word(graph.size()) + word(graph.edge_count()) +
                    word_if(code > 0, code) + word_if(has_more_loads, 2) + "\n";
        for (std::uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
            text += dice.one_of({"", "% 1 2\n"}) + word_if(has_sizes, 7) +
                    word_if(has_loads, graph.loads()[vertex]) + word_if(has_more_loads, 8);
            for (const auto& arc : shuffled_arcs(vertex)) {
                text += word(arc.to + 1) + word_if(has_weights, arc.weight);
            }
            text += "\n";
        }
        return text + dice.one_of({"", "\n\n"});
    }

    std::string scotch() {
        const bool has_labels = dice.coin();
        const auto base = dice.roll(0, 1);
        const auto step = has_labels ? dice.roll(1, 3) : 1;
        Numbers order(graph.size());
        std::iota(order.begin(), order.end(), 0U);
        if (has_labels) {
            dice.shuffle(order);
        }
        auto text = "0\n" + word(graph.size()) + word(2 * graph.edge_count()) + "\n" + word(base) +
                    word(100 * int{has_labels} + 10 * int{has_weights} + int{has_loads});
        for (const auto vertex : order) {
            text += dice.one_of({"\n", ""}) + word_if(has_labels, base + step * vertex) +
                    word_if(has_loads, graph.loads()[vertex]) + word(graph.arcs(vertex).size());
            for (const auto& arc : shuffled_arcs(vertex)) {
                text += word_if(has_weights, arc.weight) + word(base + step * arc.to);
            }
        }
        return text;
    }

    std::string matrix_market() {
        const bool is_general = dice.coin();
        const auto entry = [&](std::uint32_t row, std::uint32_t column, double value) {
            return word(row + 1) + word(column + 1) + word_if(has_weights, value) + "\n";
        };
        Names lines{entry(0, 0, -4)};
        for (auto edge : graph.edges()) {
            if (dice.coin()) {
                std::swap(edge.from, edge.to);
            }
            if (is_general && has_weights) {
                lines.push_back(entry(edge.to, edge.from, 1));
                edge.weight -= 1;
            }
            lines.push_back(entry(edge.from, edge.to, edge.weight));
        }
        dice.shuffle(lines);
        return std::accumulate(lines.begin(), lines.end(),
                               "%%MatrixMarket matrix coordinate " +
                                   (has_weights ? dice.one_of({"real", "INTEGER"}) : "pattern") +
                                   (is_general ? " general" : " Symmetric") + "\n%\n\n" +
                                   word(graph.size()) + word(graph.size()) + word(lines.size()) +
                                   "\n");
    }

    bool is_read_from(const std::string& text) {
        const auto bytes = resaved(text, dice);
        return parsed(dice.coin() ? gzipped(bytes) : bytes) == graph;
    }
};

RC_GTEST_PROP(Graphs, EachFormatIsReadAsWritten, (std::uint32_t seed)) {
    Sample loaded(seed, true);
    RC_ASSERT(loaded.is_read_from(loaded.metis()));
    RC_ASSERT(loaded.is_read_from(loaded.scotch()));
    Sample plain(seed, false);
    RC_ASSERT(plain.is_read_from(plain.matrix_market()));
}

RC_GTEST_PROP(Graphs, AFileThatLacksItsLastNumbersIsAnError, (std::uint32_t seed)) {
    Sample sample(seed, true);
    RC_PRE(sample.graph.edge_count() > 0U);
    for (auto text : {sample.metis(), sample.scotch(), sample.matrix_market()}) {
        // Up to the last word that is no comment.
        while (text.ends_with('\n') || text.ends_with(' ') || text.ends_with("% 1 2")) {
            text.resize(text.size() - (text.ends_with("% 1 2") ? 5 : 1));
        }
        text.resize(sample.dice.roll(0, static_cast<std::uint32_t>(text.find_last_of(" \n"))));
        RC_ASSERT_THROWS_AS(parsed(text), ReadError);
    }
}

TEST(Metis, AnEmptyLineIsAVertexUnlessThereAreEnoughWithout) {
    EXPECT_EQ(parsed("4 1\n\n3\n2\n\n"), graph_of(4, {{1, 2}}));
    EXPECT_EQ(parsed("2 1\n\n2\n\n1"), graph_of(2, {{0, 1}}));
    EXPECT_EQ(parsed("2 1 011\n0 2 1.5\n\n+4 1 15e-1"), graph_of(2, {{0, 1, 1.5}}, {0, 4}));
}

TEST(Metis, ErrorsNameTheLineAndTheCause) {
    expect_errors(
        read_any_graph,
        {{"% only\n", "input: it holds no graph"},
         {"2000000 1\n", "line 1: expected a number of vertices from 1 to 1048576"},
         {"1000000 30000000\n2\n", "line 2: the file ends after 1 of 1000000 vertices"},
         {"2 1 2\n", "expected a format code"},
         {"2 1 1 2\n", "the middle digit of its format is 0"},
         {"%\n2 2\n2\n1\n", "line 2: the header has 2 edges, but the lists have 1"},
         {"2 1\n2\n1\n1\n", "line 4: there are more than the header's 2 vertices"},
         {"2 1\n1\n0\n", "line 2: vertex 1 lists itself"},
         {"2 1\n2\n0\n", "line 3: expected a vertex from 1 to 2, found '0'"},
         {"2 2\n2 2\n1 1\n", "line 2: vertex 1 lists 2 twice"},
         {"3 1\n2\n3\n\n", "line 2: vertex 1 lists 2, but vertex 2, on line 3, does not list 1"},
         {"2 1 1\n2 5\n1 6\n", "line 2: the edge from 1 to 2 weighs 5 here, and 6 on line 3"},
         {"2 1 1\n2\n", "line 2: expected an edge weight from 0 to 1e30, found nothing"},
         {"2 1 1\n2 -1\n", "found '-1'"},
         {"2 1 1\n2 nan\n", "found 'nan'"},
         {"2 1 10\ninf 2\n", "expected a vertex weight from 0 to 1e30, found 'inf'"}});
}

TEST(Scotch, ErrorsNameTheLineAndTheCause) {
    expect_errors(
        read_any_graph,
        {{"0\n2 2\n2 000\n", "line 3: expected a base from 0 to 1"},
         {"0\n2 1\n0 000\n1 1\n1 0\n", "line 2: the header has 1 arcs, but the lists"},
         {"0\n2 2\n0 000\n1 1\n1", "line 5: expected a vertex, but the file ends"},
         {"0\n2 2\n1 000\n1 0\n", "line 4: expected a vertex from 1 to 2"},
         {"0\n1 0\n0 000\n0\n0", "line 5: there are more than"},
         {"0\n2 0\n0 100\n5 0\n5 0", "line 5: the label 5 is also on line 4"},
         {"0\n2 2\n0 100\n5 1 3\n7 1 5", "line 4: vertex 5 lists 3, which is no vertex"}});
}

TEST(MatrixMarket, BothDirectionsAddUpOnlyInAGeneralMatrix) {
    const auto matrix = [](const std::string& rest) {
        return parsed("%%MATRIXMARKET MATRIX " + rest);
    };
    EXPECT_EQ(matrix("coordinate pattern general\n2 2 2\n1 2\n2 1"), graph_of(2, {{0, 1, 2}}));
    EXPECT_EQ(matrix("coordinate real skew-symmetric\n2 2 1\n2 1 -.5"), graph_of(2, {{0, 1, 0.5}}));
    EXPECT_EQ(matrix("array real general\n2 2\n9\n1\n2\n9"), graph_of(2, {{0, 1, 3}}));
    const auto triangle = graph_of(3, {{0, 1, 1}, {0, 2, 2}, {1, 2, 3}});
    EXPECT_EQ(matrix("array real symmetric\n3 3\n9\n1\n2\n9\n3\n9"), triangle);
    EXPECT_EQ(matrix("array real skew-symmetric\n3 3\n1\n-2\n3"), triangle);
}

TEST(MatrixMarket, ErrorsNameTheLineAndTheCause) {
    const std::string start = "%%MatrixMarket matrix coordinate real symmetric\n";
    expect_errors(read_any_graph,
                  {{"%%MatrixMarket matrix coordinate complex general", "found 'complex'"},
                   {"%%MatrixMarket matrix array pattern general", "cannot be a pattern"},
                   {"%%MatrixMarket matrix array real general\n1000000 1000000\n1", "file ends"},
                   {start + "2 3 1", "line 2: the matrix is 2 by 3, not square"},
                   {start + "2 2 4000000000\n2 1 1", "ends after 1 of 4000000000 entries"},
                   {start + "2 2 0\n2 1 1", "line 3: there are more entries"},
                   {start + "2 2 1\n0 1 1", "line 3: expected a row from 1 to 2"},
                   {start + "2 2 1\n2 1 -1", "line 3: expected a weight from 0 to 1e30"},
                   {start + "2 2 1\n2 1 1,5", "found '1,5'"},
                   {start + "2 2 1\n2 1 1 0", "expected the end of the line"},
                   {start + "2 2 2\n2 1 1\n1 2 1", "line 4: both (1, 2) and (2, 1) are given"}});
}

TEST(Graphs, TheContentDecidesAndTheNameOrFormatChoosesTheError) {
    EXPECT_EQ(parse_graph("2 1\n2\n1", "a.mtx"), graph_of(2, {{0, 1}}));
    expect_error([] { parse_graph("2 2 1\n2 1 1", "a.MTX"); }, "expected the banner");
    expect_error([] { parse_graph("2\n", "a.grf.gz"); }, "expected 0, which starts a Scotch graph");
    expect_error([] { parse_graph("2 1\n2\n1", "a", GraphFormat::scotch); }, "a Scotch graph");
}

TEST(Graphs, GzipMayHaveSeveralStreamsButNoDamage) {
    auto bytes = gzipped("2 1\n2\n") + gzipped("1\n");
    EXPECT_EQ(parsed(bytes), graph_of(2, {{0, 1}}));
    bytes.pop_back();
    expect_errors(read_any_graph, {{bytes, "input: its compressed data is damaged or cut short"}});
}

}  // namespace
}  // namespace foamscope::mapping
