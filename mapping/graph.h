// A sparse undirected graph: ranks and their traffic, or a network and its links.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace foamscope::mapping {

inline constexpr std::uint32_t max_ranks = 1U << 20U;
inline constexpr std::size_t max_edges = std::size_t{1} << 25U;
/// For weights, loads and distances, so that no sum of their products overflows.
inline constexpr double max_weight = 1e30;

struct Edge {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    double weight = 1;
};

/// One end of an edge, as seen from the other.
struct Arc {
    std::uint32_t to = 0;
    double weight = 0;

    bool operator==(const Arc&) const = default;
};

class Graph {
public:
    Graph() = default;
    /// Edges between the same two vertices add up, whichever way they point. Loops and edges of
    /// weight 0 are dropped. No `loads` means 1 for each vertex. Throws std::invalid_argument for
    /// an end that is no vertex, and for a weight or load that is not from 0 to max_weight.
    Graph(std::uint32_t size, std::span<const Edge> edges, std::vector<double> loads = {});

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(loads_.size()); }
    [[nodiscard]] std::size_t edge_count() const { return arcs_.size() / 2; }
    [[nodiscard]] const std::vector<double>& loads() const { return loads_; }

    /// In the order of their far ends.
    [[nodiscard]] std::span<const Arc> arcs(std::uint32_t vertex) const {
        return {arcs_.data() + first_[vertex], first_[vertex + 1] - first_[vertex]};
    }

    /// Each edge once, with from < to.
    [[nodiscard]] std::vector<Edge> edges() const;

    bool operator==(const Graph&) const = default;

private:
    std::vector<std::size_t> first_{0};
    std::vector<Arc> arcs_;
    std::vector<double> loads_;
};

}  // namespace foamscope::mapping
