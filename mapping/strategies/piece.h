// A piece of the traffic graph that is to be split, in the whole numbers that partitioners take.
#pragma once

#include <span>
#include <vector>

#include "mapping/graph.h"

namespace foamscope::mapping {

struct Piece {
    struct Link {
        std::uint32_t to;
        std::int32_t weight;
    };

    std::vector<std::uint32_t> origins;  ///< Each vertex's number in what this was taken from.
    std::vector<std::int32_t> loads;
    std::vector<std::uint32_t> first{0};
    std::vector<Link> all_links;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(loads.size()); }
    [[nodiscard]] std::span<const Link> links(std::uint32_t vertex) const {
        return {all_links.data() + first[vertex], first[vertex + 1] - first[vertex]};
    }
    [[nodiscard]] std::int64_t load() const;
    [[nodiscard]] bool has_unit_loads() const { return load() == size(); }
};

/// For each vertex of a piece, its part.
using Parts = std::vector<std::uint32_t>;
/// For each part, the most load that it may have. With unit loads, they add up to enough.
using Limits = std::span<const std::int64_t>;

/// The whole graph, with neighbours near each other in memory. Weights are at least 1, and are
/// scaled so that those of all links add up to about `weight_sum` at most.
Piece whole_piece(const Graph& graph, std::span<const std::int32_t> loads, double weight_sum);

/// These vertices, which must rise, and the edges among them.
Piece piece_of(const Piece& piece, std::vector<std::uint32_t> vertices);

/// The same, but its origins are those that `piece` has for them.
Piece ranks_of(const Piece& piece, std::vector<std::uint32_t> vertices);

/// Each part's vertices, in order.
std::vector<std::vector<std::uint32_t>> members_of(const Parts& parts, std::size_t count);
std::vector<std::int64_t> loads_of(const Piece& piece, const Parts& parts, std::size_t count);

/// The weight of the edges between parts.
std::int64_t cut_of(const Piece& piece, const Parts& parts);

}  // namespace foamscope::mapping
