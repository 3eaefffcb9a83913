#include "mapping/graph.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace foamscope::mapping {
namespace {

bool is_weight(double value) { return value >= 0 && value <= max_weight; }

bool carries_traffic(const Edge& edge) { return edge.from != edge.to && edge.weight > 0; }

}  // namespace

Graph::Graph(std::uint32_t size, std::span<const Edge> edges, std::vector<double> loads)
    : first_(std::size_t{size} + 1), loads_(std::move(loads)) {
    if (loads_.empty()) {
        loads_.assign(size, 1);
    }
    if (loads_.size() != size || !std::ranges::all_of(loads_, is_weight)) {
        throw std::invalid_argument("a graph needs a load from 0 to 1e30 for each vertex");
    }
    for (const auto& edge : edges) {
        if (edge.from >= size || edge.to >= size || !is_weight(edge.weight)) {
            throw std::invalid_argument("an edge needs two vertices, and a weight from 0 to 1e30");
        }
        if (carries_traffic(edge)) {
            ++first_[edge.from + 1];
            ++first_[edge.to + 1];
        }
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    arcs_.resize(first_.back());
    auto next = first_;
    for (const auto& edge : edges) {
        if (carries_traffic(edge)) {
            arcs_[next[edge.from]++] = {edge.to, edge.weight};
            arcs_[next[edge.to]++] = {edge.from, edge.weight};
        }
    }

    std::size_t kept = 0;
    for (std::uint32_t vertex = 0; vertex < size; ++vertex) {
        const std::span own(arcs_.data() + first_[vertex], arcs_.data() + next[vertex]);
        // By weight too, so that both ends add an edge's parts in the same order.
        std::ranges::sort(own, {}, [](const Arc& arc) { return std::pair(arc.to, arc.weight); });
        first_[vertex] = kept;
        for (const auto arc : own) {
            if (kept > first_[vertex] && arcs_[kept - 1].to == arc.to) {
                arcs_[kept - 1].weight = std::min(arcs_[kept - 1].weight + arc.weight, max_weight);
            } else {
                arcs_[kept++] = arc;
            }
        }
    }
    first_[size] = kept;
    arcs_.resize(kept);
}

std::vector<Edge> Graph::edges() const {
    std::vector<Edge> all;
    all.reserve(edge_count());
    for (std::uint32_t from = 0; from < size(); ++from) {
        for (const auto& arc : arcs(from)) {
            if (from < arc.to) {
                all.push_back({from, arc.to, arc.weight});
            }
        }
    }
    return all;
}

}  // namespace foamscope::mapping
