#include "mapping/strategies/piece.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foamscope::mapping {
namespace {

std::vector<std::uint32_t> breadth_first(const Graph& graph) {
    std::vector<std::uint32_t> order;
    std::vector<bool> seen(graph.size());
    const auto visit = [&](std::uint32_t vertex) {
        if (!seen[vertex]) {
            seen[vertex] = true;
            order.push_back(vertex);
        }
    };
    std::size_t next = 0;
    for (std::uint32_t start = 0; start < graph.size(); ++start) {
        for (visit(start); next < order.size(); ++next) {
            for (const auto& arc : graph.arcs(order[next])) {
                visit(arc.to);
            }
        }
    }
    return order;
}

}  // namespace

std::int64_t Piece::load() const {
    return std::accumulate(loads.begin(), loads.end(), std::int64_t{0});
}

Piece whole_piece(const Graph& graph, std::span<const std::int32_t> loads, double weight_sum) {
    Piece piece;
    piece.origins = breadth_first(graph);
    std::vector<std::uint32_t> numbers(graph.size());
    double sum = 0;
    bool is_whole = true;
    for (std::uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
        numbers[piece.origins[vertex]] = vertex;
        for (const auto& arc : graph.arcs(vertex)) {
            sum += arc.weight;
            is_whole = is_whole && arc.weight == std::floor(arc.weight);
        }
    }
    const bool fits = is_whole && sum <= weight_sum;
    for (const auto rank : piece.origins) {
        for (const auto& arc : graph.arcs(rank)) {
            const double weight = fits ? arc.weight : std::round(arc.weight / sum * weight_sum);
            piece.all_links.push_back(
                {numbers[arc.to], static_cast<std::int32_t>(std::max(weight, 1.0))});
        }
        piece.loads.push_back(loads[rank]);
        piece.first.push_back(static_cast<std::uint32_t>(piece.all_links.size()));
    }
    return piece;
}

Piece piece_of(const Piece& piece, std::vector<std::uint32_t> vertices) {
    Piece part;
    for (const auto vertex : vertices) {
        for (const auto& link : piece.links(vertex)) {
            const auto found = std::ranges::lower_bound(vertices, link.to);
            if (found != vertices.end() && *found == link.to) {
                part.all_links.push_back(
                    {static_cast<std::uint32_t>(found - vertices.begin()), link.weight});
            }
        }
        part.loads.push_back(piece.loads[vertex]);
        part.first.push_back(static_cast<std::uint32_t>(part.all_links.size()));
    }
    part.origins = std::move(vertices);
    return part;
}

Piece ranks_of(const Piece& piece, std::vector<std::uint32_t> vertices) {
    auto part = piece_of(piece, std::move(vertices));
    for (auto& origin : part.origins) {
        origin = piece.origins[origin];
    }
    return part;
}

std::vector<std::vector<std::uint32_t>> members_of(const Parts& parts, std::size_t count) {
    std::vector<std::vector<std::uint32_t>> members(count);
    for (std::uint32_t vertex = 0; vertex < parts.size(); ++vertex) {
        members[parts[vertex]].push_back(vertex);
    }
    return members;
}

std::vector<std::int64_t> loads_of(const Piece& piece, const Parts& parts, std::size_t count) {
    std::vector<std::int64_t> loads(count);
    for (std::uint32_t vertex = 0; vertex < parts.size(); ++vertex) {
        loads[parts[vertex]] += piece.loads[vertex];
    }
    return loads;
}

std::int64_t cut_of(const Piece& piece, const Parts& parts) {
    std::int64_t twice = 0;
    for (std::uint32_t vertex = 0; vertex < piece.size(); ++vertex) {
        for (const auto& link : piece.links(vertex)) {
            twice += parts[vertex] != parts[link.to] ? link.weight : 0;
        }
    }
    return twice / 2;
}

}  // namespace foamscope::mapping
