// METIS's graph format: a header, and a line for each vertex.
#include <fmt/core.h>

#include "mapping/read/adjacency.h"
#include "mapping/read/formats.h"

namespace foamscope::mapping {
namespace {

struct MetisHeader {
    Place place;
    std::uint64_t vertices = 0;
    std::uint64_t edges = 0;
    bool has_sizes = false;
    std::uint64_t loads = 0;
    bool has_weights = false;
};

MetisHeader read_metis_header(Lines& lines) {
    constexpr std::uint64_t max_loads = 1024;
    MetisHeader header;
    header.vertices =
        lines.whole(lines.any_word("METIS's header"), "a number of vertices", 1, max_ranks);
    header.place = {lines.origin, lines.line};
    header.edges = lines.whole(lines.word(), "a number of edges", 0, max_edges);
    const auto flags = parse_flags(lines.word(), lines);
    header.has_sizes = flags[0];
    header.has_weights = flags[2];
    if (!lines.rest().empty()) {
        header.loads = lines.whole(lines.word(), "a number of vertex weights", 0, max_loads);
    }
    if (header.loads > 0 && !flags[1]) {
        lines.fail("the header counts vertex weights, but the middle digit of its format is 0");
    }
    header.loads = std::max<std::uint64_t>(header.loads, flags[1] ? 1 : 0);
    lines.finish();
    return header;
}

// An empty line is a vertex without edges, unless the other lines are enough.
bool empty_lines_count(Lines lines, const MetisHeader& header) {
    std::uint64_t filled = 0;
    while (filled < header.vertices && lines.next_filled()) {
        ++filled;
    }
    return filled < header.vertices && !header.has_sizes && header.loads == 0;
}

void read_metis_vertex(Lines& lines, const MetisHeader& header, Adjacency& lists) {
    if (header.has_sizes) {
        static_cast<void>(lines.weight(lines.word(), "a vertex size"));
    }
    double load = 1;
    for (std::uint64_t index = 0; index < header.loads; ++index) {
        const double value = lines.weight(lines.word(), "a vertex weight");
        load = index == 0 ? value : load;
    }
    lists.add_vertex(static_cast<std::uint32_t>(lists.size() + 1), load, lines);
    while (!lines.rest().empty()) {
        const auto to = lines.whole(lines.word(), "a vertex", 1, header.vertices);
        const double weight = header.has_weights ? lines.weight(lines.word(), "an edge weight") : 1;
        lists.add_arc(static_cast<std::uint32_t>(to), weight, lines);
    }
}

}  // namespace

Graph parse_metis(std::string_view text, const std::string& origin) {
    Lines lines(text, origin, "%#");
    const auto header = read_metis_header(lines);
    const bool keeps_empty = empty_lines_count(lines, header);
    Adjacency lists;
    while (lists.size() < header.vertices) {
        if (!(keeps_empty ? lines.next() : lines.next_filled())) {
            lines.fail(fmt::format("the file ends after {} of {} vertices{}", lists.size(),
                                   header.vertices,
                                   keeps_empty ? " (one without edges has an empty line)" : ""));
        }
        read_metis_vertex(lines, header, lists);
    }
    if (lines.next_filled()) {
        lines.fail(fmt::format("there are more than the header's {} vertices", header.vertices));
    }
    auto graph = lists.finish(origin);
    if (lists.arc_count() != 2 * header.edges) {
        header.place.fail(fmt::format("the header has {} edges, but the lists have {}",
                                      header.edges, lists.arc_count() / 2));
    }
    return graph;
}

}  // namespace foamscope::mapping
