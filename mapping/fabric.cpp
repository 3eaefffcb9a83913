#include "mapping/fabric.h"

#include <algorithm>
#include <limits>
#include <queue>
#include <stdexcept>
#include <string>

namespace foamscope::mapping {
namespace {

constexpr double unreached = std::numeric_limits<double>::max();

void find_distances(const Graph& links, std::uint32_t source, std::span<double> distances) {
    using Entry = std::pair<double, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    distances[source] = 0;
    queue.emplace(0, source);
    while (!queue.empty()) {
        const auto [distance, vertex] = queue.top();
        queue.pop();
        if (distance > distances[vertex]) {
            continue;
        }
        for (const auto& arc : links.arcs(vertex)) {
            if (distance + arc.weight < distances[arc.to]) {
                distances[arc.to] = distance + arc.weight;
                queue.emplace(distances[arc.to], arc.to);
            }
        }
    }
}

}  // namespace

Fabric::Fabric(std::vector<std::uint32_t> sides, bool wraps)
    : sides_(std::move(sides)), wraps_(wraps) {
    constexpr std::size_t max_axes = 8;
    if (sides_.empty() || sides_.size() > max_axes) {
        throw std::invalid_argument("a mesh or torus has 1 to 8 axes");
    }
    for (const auto side : sides_) {
        if (side == 0 || side > max_ranks / size_) {
            throw std::invalid_argument("a mesh or torus has 1 to " + std::to_string(max_ranks) +
                                        " vertices");
        }
        size_ *= side;
    }
    coordinates_.reserve(size_ * sides_.size());
    for (std::uint32_t vertex = 0; vertex < size_; ++vertex) {
        auto rest = vertex;
        for (const auto side : sides_) {
            coordinates_.push_back(rest % side);
            rest /= side;
        }
    }
}

Fabric::Fabric(Graph links) : size_(links.size()), links_(std::move(links)) {
    if (size_ == 0 || size_ > max_graph_vertices) {
        throw std::invalid_argument("a machine's graph has 1 to " +
                                    std::to_string(max_graph_vertices) + " vertices");
    }
    table_.assign(std::size_t{size_} * size_, unreached);
    for (std::uint32_t source = 0; source < size_; ++source) {
        const auto row = std::span(table_).subspan(std::size_t{source} * size_, size_);
        find_distances(links_, source, row);
        if (const auto lost = std::ranges::find(row, unreached); lost != row.end()) {
            throw std::invalid_argument("no path leads from the first vertex to vertex " +
                                        std::to_string(lost - row.begin() + 1) +
                                        ", counted from 1");
        }
    }
}

std::vector<Arc> Fabric::links_at(std::uint32_t vertex) const {
    if (sides_.empty()) {
        return {links_.arcs(vertex).begin(), links_.arcs(vertex).end()};
    }
    std::vector<Arc> arcs;
    std::uint32_t stride = 1;
    for (std::size_t axis = 0; axis < sides_.size(); stride *= sides_[axis++]) {
        const auto last = sides_[axis] - 1;
        const auto here = coordinates_[vertex * sides_.size() + axis];
        const bool is_ring = wraps_ && last > 1;
        if (here > 0 || is_ring) {
            arcs.push_back({here > 0 ? vertex - stride : vertex + last * stride, 1});
        }
        if (here < last || is_ring) {
            arcs.push_back({here < last ? vertex + stride : vertex - last * stride, 1});
        }
    }
    return arcs;
}

std::uint32_t Fabric::step_towards(std::uint32_t from, std::uint32_t to) const {
    std::uint32_t stride = 1;
    for (std::size_t axis = 0; axis < sides_.size(); stride *= sides_[axis++]) {
        const auto side = sides_[axis];
        const auto here = coordinates_[from * sides_.size() + axis];
        const auto there = coordinates_[to * sides_.size() + axis];
        if (here != there) {
            const bool up = wraps_ ? (there + side - here) % side <= side / 2 : there > here;
            return from - here * stride + (here + (up ? 1 : side - 1)) % side * stride;
        }
    }
    // Only to a nearer vertex. If rounding has swallowed a link's length, there may be none.
    auto next = to;
    double shortest = unreached;
    for (const auto& arc : links_.arcs(from)) {
        const double rest = distance(to, arc.to);
        if (rest < distance(to, from) && arc.weight + rest < shortest) {
            shortest = arc.weight + rest;
            next = arc.to;
        }
    }
    return next;
}

std::vector<std::uint32_t> Fabric::route(std::uint32_t from, std::uint32_t to) const {
    std::vector<std::uint32_t> path{from};
    while (path.back() != to) {
        path.push_back(step_towards(path.back(), to));
    }
    return path;
}

}  // namespace foamscope::mapping
