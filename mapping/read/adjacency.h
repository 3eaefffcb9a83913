// The lists of METIS's and Scotch's formats, which give each edge from both of its ends.
#pragma once

#include <array>

#include "mapping/graph.h"
#include "mapping/read/lines.h"

namespace foamscope::mapping {

/// It grows with what is added, not with what a header promises. All throws ReadError.
class Adjacency {
public:
    /// `name` is the number by which the file refers to the vertex.
    void add_vertex(std::uint32_t name, double load, const Place& place);
    /// To the last vertex.
    void add_arc(std::uint32_t name, double weight, const Place& place);

    [[nodiscard]] std::size_t size() const { return vertices_.size(); }
    [[nodiscard]] std::size_t arc_count() const { return arcs_.size(); }

    /// Vertices are numbered in the order of their names. Fails unless these differ, and each
    /// edge joins two of them and is listed once from each, with one weight.
    Graph finish(std::string_view origin);

private:
    struct Vertex {
        std::uint32_t name = 0;
        double load = 0;
        std::size_t line = 0;
        std::size_t first = 0;
        std::size_t end = 0;
    };

    [[nodiscard]] std::span<Arc> arcs_of(const Vertex& vertex) {
        return {arcs_.data() + vertex.first, vertex.end - vertex.first};
    }
    [[nodiscard]] std::uint32_t far_end(const Vertex& vertex, const Arc& arc, const Place& place);

    std::vector<Vertex> vertices_;
    std::vector<Arc> arcs_;
};

/// A code such as 011 or 1, as its three digits. An empty one is 000.
std::array<bool, 3> parse_flags(std::string_view word, const Place& place);

}  // namespace foamscope::mapping
