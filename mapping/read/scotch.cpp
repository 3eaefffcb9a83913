// Scotch's source graph format, in which lines mean nothing.
#include <fmt/core.h>

#include "mapping/read/adjacency.h"
#include "mapping/read/formats.h"

namespace foamscope::mapping {
namespace {

std::uint32_t next_whole(Lines& lines, std::string_view what, std::uint64_t lowest,
                         std::uint64_t highest) {
    return static_cast<std::uint32_t>(lines.whole(lines.any_word(what), what, lowest, highest));
}

double next_weight(Lines& lines, std::string_view what) {
    return lines.weight(lines.any_word(what), what);
}

}  // namespace

Graph parse_scotch(std::string_view text, const std::string& origin) {
    Lines lines(text, origin, "%#");
    if (const auto version = lines.any_word("Scotch's header"); version != "0") {
        lines.fail_to_find("0, which starts a Scotch graph", version);
    }
    const auto vertices = next_whole(lines, "a number of vertices", 1, max_ranks);
    const auto arcs = next_whole(lines, "a number of arcs", 0, 2 * max_edges);
    const Place header{origin, lines.line};
    const auto base = next_whole(lines, "a base", 0, 1);
    const auto [has_labels, has_weights, has_loads] =
        parse_flags(lines.any_word("a format code"), lines);
    const std::uint32_t lowest = has_labels ? 0 : base;
    const std::uint32_t highest = has_labels ? UINT32_MAX : base + vertices - 1;

    Adjacency lists;
    for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
        const auto name = has_labels ? next_whole(lines, "a label", 0, highest) : base + vertex;
        const double load = has_loads ? next_weight(lines, "a vertex weight") : 1;
        auto degree = next_whole(lines, "a degree", 0, vertices - 1);
        for (lists.add_vertex(name, load, lines); degree > 0; --degree) {
            const double weight = has_weights ? next_weight(lines, "an edge weight") : 1;
            lists.add_arc(next_whole(lines, "a vertex", lowest, highest), weight, lines);
        }
    }
    if (!lines.rest().empty() || lines.next_filled()) {
        lines.fail(fmt::format("there are more than the header's {} vertices", vertices));
    }
    auto graph = lists.finish(origin);
    if (lists.arc_count() != arcs) {
        header.fail(fmt::format("the header has {} arcs, but the lists have {}, two for each edge",
                                arcs, lists.arc_count()));
    }
    return graph;
}

}  // namespace foamscope::mapping
