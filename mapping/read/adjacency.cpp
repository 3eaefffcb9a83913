#include "mapping/read/adjacency.h"

#include <fmt/core.h>

namespace foamscope::mapping {

void Adjacency::add_vertex(std::uint32_t name, double load, const Place& place) {
    vertices_.push_back({name, load, place.line, arcs_.size(), arcs_.size()});
}

void Adjacency::add_arc(std::uint32_t name, double weight, const Place& place) {
    if (name == vertices_.back().name) {
        place.fail(fmt::format("vertex {} lists itself", name));
    }
    if (arcs_.size() == 2 * max_edges) {
        place.fail(fmt::format("there are more than {} edges", max_edges));
    }
    arcs_.push_back({name, weight});
    ++vertices_.back().end;
}

std::uint32_t Adjacency::far_end(const Vertex& vertex, const Arc& arc, const Place& place) {
    // As a rule the names have no gaps.
    const std::size_t guess = arc.to - vertices_.front().name;
    const auto other = guess < vertices_.size() && vertices_[guess].name == arc.to
                           ? vertices_.begin() + static_cast<std::ptrdiff_t>(guess)
                           : std::ranges::lower_bound(vertices_, arc.to, {}, &Vertex::name);
    if (other == vertices_.end() || other->name != arc.to) {
        place.fail(fmt::format("vertex {} lists {}, which is no vertex", vertex.name, arc.to));
    }
    const auto arcs = arcs_of(*other);
    const auto back = std::ranges::lower_bound(arcs, vertex.name, {}, &Arc::to);
    if (back == arcs.end() || back->to != vertex.name) {
        place.fail(
            fmt::format("vertex {0} lists {1}, but vertex {1}, on line {2}, does not list {0}",
                        vertex.name, arc.to, other->line));
    }
    if (back->weight != arc.weight) {
        place.fail(fmt::format("the edge from {} to {} weighs {} here, and {} on line {}",
                               vertex.name, arc.to, arc.weight, back->weight, other->line));
    }
    return static_cast<std::uint32_t>(other - vertices_.begin());
}

Graph Adjacency::finish(std::string_view origin) {
    const auto order = [](const Vertex& vertex) { return std::pair(vertex.name, vertex.line); };
    if (!std::ranges::is_sorted(vertices_, {}, order)) {
        std::ranges::sort(vertices_, {}, order);
    }
    if (const auto twin = std::ranges::adjacent_find(vertices_, {}, &Vertex::name);
        twin != vertices_.end()) {
        Place{origin, twin[1].line}.fail(
            fmt::format("the label {} is also on line {}", twin->name, twin->line));
    }
    std::vector<double> loads;
    loads.reserve(vertices_.size());
    for (const auto& vertex : vertices_) {
        loads.push_back(vertex.load);
        const auto arcs = arcs_of(vertex);
        std::ranges::sort(arcs, {}, &Arc::to);
        if (const auto twin = std::ranges::adjacent_find(arcs, {}, &Arc::to); twin != arcs.end()) {
            Place{origin, vertex.line}.fail(
                fmt::format("vertex {} lists {} twice", vertex.name, twin->to));
        }
    }
    std::vector<Edge> edges;
    edges.reserve(arcs_.size() / 2);
    const auto count = static_cast<std::uint32_t>(vertices_.size());
    for (std::uint32_t from = 0; from < count; ++from) {
        const auto& vertex = vertices_[from];
        for (const auto& arc : arcs_of(vertex)) {
            if (const auto to = far_end(vertex, arc, {origin, vertex.line}); from < to) {
                edges.push_back({from, to, arc.weight});
            }
        }
    }
    return {count, edges, std::move(loads)};
}

std::array<bool, 3> parse_flags(std::string_view word, const Place& place) {
    if (word.size() > 3 || word.find_first_not_of("01") != std::string_view::npos) {
        place.fail_to_find("a format code of up to three digits 0 or 1", word);
    }
    const auto digits = std::string(3 - word.size(), '0').append(word);
    return {digits[0] == '1', digits[1] == '1', digits[2] == '1'};
}

}  // namespace foamscope::mapping
