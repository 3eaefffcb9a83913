// What one rank's arguments say of a virtual topology.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mapping/graph.h"

namespace foamscope::reorder {

/// One direction of MPI_Dist_graph_create_adjacent's arguments.
struct Neighbours {
    std::vector<int> ranks;
    bool is_weighted = false;
    std::vector<int> weights = {};

    [[nodiscard]] int degree() const { return static_cast<int>(ranks.size()); }
    /// These two are as MPI takes them.
    [[nodiscard]] const int* ranks_argument() const;
    [[nodiscard]] const int* weights_argument() const;
};

/// It goes to the process that takes over the vertex.
struct Adjacency {
    Neighbours in;
    Neighbours out;
};

struct Share {
    std::uint32_t vertices = 0;
    std::vector<mapping::Edge> edges = {};  ///< Each is in only one rank's share.
    Adjacency adjacency = {};
};

void members(auto& parcel, Neighbours& list) { parcel(list.ranks, list.is_weighted, list.weights); }
void members(auto& parcel, Adjacency& lists) { parcel(lists.in, lists.out); }
void members(auto& parcel, Share& share) { parcel(share.vertices, share.edges, share.adjacency); }

struct Member {
    int rank = 0;
    int size = 1;  ///< Of the communicator.
};

// Each is empty if the arguments are invalid.

std::optional<Share> share_of_grid(Member member, int axes, const int* sides, const int* periods);
std::optional<Share> share_of_graph(Member member, int vertices, const int* ends, const int* edges);
std::optional<Share> share_of_edges(Member member, int count, const int* sources,
                                    const int* degrees, const int* destinations,
                                    const int* weights);
std::optional<Share> share_of_vertex(Member member, int in_degree, const int* sources,
                                     const int* source_weights, int out_degree,
                                     const int* destinations, const int* destination_weights);

}  // namespace foamscope::reorder
