#include "comm/reorder/shares.h"

#include <mpi.h>

#include <algorithm>
#include <climits>

namespace foamscope::reorder {
namespace {

// Whether the array is there, with each of its numbers from `least` to `most`.
bool is_within(const int* numbers, std::int64_t count, int least, int most) {
    return count == 0 || (count > 0 && numbers != nullptr &&
                          std::all_of(numbers, numbers + count, [&](int number) {
                              return number >= least && number <= most;
                          }));
}

std::optional<Neighbours> neighbours_of(std::int64_t degree, const int* ranks, const int* weights,
                                        int size) {
    const bool is_weighted = weights != MPI_UNWEIGHTED;
    if (weights == MPI_WEIGHTS_EMPTY) {
        weights = nullptr;
    }
    if (!is_within(ranks, degree, 0, size - 1) ||
        (is_weighted && !is_within(weights, degree, 0, INT_MAX))) {
        return std::nullopt;
    }
    Neighbours list{{ranks, ranks + degree}, is_weighted};
    if (is_weighted && weights != nullptr) {
        list.weights.assign(weights, weights + degree);
    }
    return list;
}

mapping::Edge edge_between(int from, int to, int weight = 1) {
    return {static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to),
            static_cast<double>(weight)};
}

mapping::Edge edge_to(const Neighbours& list, std::size_t index, int from) {
    return edge_between(from, list.ranks[index], list.is_weighted ? list.weights[index] : 1);
}

}  // namespace

const int* Neighbours::ranks_argument() const {
    static constexpr int unread = 0;
    return ranks.empty() ? &unread : ranks.data();
}

const int* Neighbours::weights_argument() const {
    if (!is_weighted) {
        return MPI_UNWEIGHTED;
    }
    return weights.empty() ? MPI_WEIGHTS_EMPTY : weights.data();
}

// Each vertex gives its edge in the rising direction of each axis. The last axis runs fastest.
std::optional<Share> share_of_grid(Member member, int axes, const int* sides, const int* periods) {
    if (!is_within(sides, axes, 1, member.size) || (axes > 0 && periods == nullptr)) {
        return std::nullopt;
    }
    Share share;
    int stride = 1;
    for (int axis = axes - 1; axis >= 0; --axis) {
        if (sides[axis] > member.size / stride) {
            return std::nullopt;
        }
        const int at = member.rank / stride % sides[axis];
        if (at + 1 < sides[axis]) {
            share.edges.push_back(edge_between(member.rank, member.rank + stride));
        } else if (periods[axis] != 0) {
            share.edges.push_back(edge_between(member.rank, member.rank - at * stride));
        }
        stride *= sides[axis];
    }
    if (member.rank >= stride) {
        share.edges.clear();
    }
    share.vertices = static_cast<std::uint32_t>(stride);
    return share;
}

// Every rank has the whole graph, and gives its own vertex's edges.
std::optional<Share> share_of_graph(Member member, int vertices, const int* ends,
                                    const int* edges) {
    if (vertices < 1 || vertices > member.size || !is_within(ends, vertices, 0, INT_MAX) ||
        !std::is_sorted(ends, ends + vertices) ||
        !is_within(edges, ends[vertices - 1], 0, vertices - 1)) {
        return std::nullopt;
    }
    Share share{static_cast<std::uint32_t>(vertices)};
    if (member.rank < vertices) {
        for (int at = member.rank == 0 ? 0 : ends[member.rank - 1]; at < ends[member.rank]; ++at) {
            share.edges.push_back(edge_between(member.rank, edges[at]));
        }
    }
    return share;
}

std::optional<Share> share_of_edges(Member member, int count, const int* sources,
                                    const int* degrees, const int* destinations,
                                    const int* weights) {
    if (!is_within(sources, count, 0, member.size - 1) || !is_within(degrees, count, 0, INT_MAX)) {
        return std::nullopt;
    }
    std::int64_t total = 0;
    std::for_each_n(degrees, count, [&](int degree) { total += degree; });
    const auto all = neighbours_of(total, destinations, weights, member.size);
    if (!all) {
        return std::nullopt;
    }
    Share share{static_cast<std::uint32_t>(member.size)};
    for (int source = 0; source < count; ++source) {
        for (int edge = 0; edge < degrees[source]; ++edge) {
            share.edges.push_back(edge_to(*all, share.edges.size(), sources[source]));
        }
    }
    return share;
}

// Each edge is named at both of its ends, so those that leave a vertex are all there are.
std::optional<Share> share_of_vertex(Member member, int in_degree, const int* sources,
                                     const int* source_weights, int out_degree,
                                     const int* destinations, const int* destination_weights) {
    auto in = neighbours_of(in_degree, sources, source_weights, member.size);
    auto out = neighbours_of(out_degree, destinations, destination_weights, member.size);
    if (!in || !out) {
        return std::nullopt;
    }
    Share share{static_cast<std::uint32_t>(member.size)};
    for (std::size_t index = 0; index < out->ranks.size(); ++index) {
        share.edges.push_back(edge_to(*out, index, member.rank));
    }
    share.adjacency = {std::move(*in), std::move(*out)};
    return share;
}

}  // namespace foamscope::reorder
