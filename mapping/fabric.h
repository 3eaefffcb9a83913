// A network that is no tree: a mesh, a torus or any weighted graph.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "mapping/graph.h"

namespace foamscope::mapping {

class Fabric {
public:
    /// A graph's distances are kept in a table, of 128 MiB at this size.
    static constexpr std::uint32_t max_graph_vertices = 4096;

    /// Vertices are numbered with the first axis running fastest, and each link has length 1.
    /// Throws std::invalid_argument for no sides, a side of 0, or more than max_ranks vertices.
    Fabric(std::vector<std::uint32_t> sides, bool wraps);
    /// An edge's weight is its length. Throws std::invalid_argument if the graph is empty, too
    /// large or not connected.
    explicit Fabric(Graph links);

    [[nodiscard]] std::uint32_t size() const { return size_; }
    /// Empty for a graph.
    [[nodiscard]] const std::vector<std::uint32_t>& sides() const { return sides_; }
    [[nodiscard]] bool wraps() const { return wraps_; }
    /// Empty for a mesh or torus.
    [[nodiscard]] const Graph& links() const { return links_; }

    [[nodiscard]] std::vector<Arc> links_at(std::uint32_t vertex) const;

    /// The length of a shortest path.
    [[nodiscard]] double distance(std::uint32_t from, std::uint32_t to) const {
        if (sides_.empty()) {
            return table_[std::size_t{from} * size_ + to];
        }
        const auto axes = sides_.size();
        std::uint32_t hops = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const auto here = coordinates_[from * axes + axis];
            const auto there = coordinates_[to * axes + axis];
            const auto apart = std::max(here, there) - std::min(here, there);
            hops += wraps_ ? std::min(apart, sides_[axis] - apart) : apart;
        }
        return hops;
    }
    /// The vertices of one such path, with both ends. On a mesh or torus it goes axis by axis.
    [[nodiscard]] std::vector<std::uint32_t> route(std::uint32_t from, std::uint32_t to) const;

private:
    [[nodiscard]] std::uint32_t step_towards(std::uint32_t from, std::uint32_t to) const;

    std::uint32_t size_ = 1;
    std::vector<std::uint32_t> sides_;
    std::vector<std::uint32_t> coordinates_;  ///< sides_.size() for each vertex.
    bool wraps_ = false;
    Graph links_;
    std::vector<double> table_;
};

}  // namespace foamscope::mapping
