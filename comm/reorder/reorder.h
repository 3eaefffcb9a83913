// MPI's four constructors of virtual topologies, with `reorder` honoured by our mapper.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>

#include "comm/topology/layout.h"

namespace foamscope::reorder {

/// What one call came to. Weights are sums over the topology's edges.
struct Outcome {
    const char* call = "";
    std::uint32_t ranks = 0;
    std::uint32_t moved = 0;
    double weight = 0;
    double between_hosts_before = 0;
    double between_hosts_after = 0;
};

struct Setup {
    topology::Layout world;
    std::string mapper;  ///< The path of the program foamscope-mapper.
    /// Both are called on a communicator's rank 0, on the caller's thread, and must not throw.
    void (*on_outcome)(const Outcome&) = nullptr;
    void (*on_failure)(const char* call, const char* cause) = nullptr;
};

/// Not collective. But every process of MPI_COMM_WORLD must call it once, before any function
/// below.
void start(Setup setup);

// Each ends in one call of `native`. That gets the arguments as they came if `reorder` is 0, if
// they are invalid on any rank, or if anything of ours fails on any rank.

int cart_create(decltype(&PMPI_Cart_create) native, MPI_Comm comm, int axes, const int* sides,
                const int* periods, int reorder, MPI_Comm* made);

int graph_create(decltype(&PMPI_Graph_create) native, MPI_Comm comm, int vertices, const int* ends,
                 const int* edges, int reorder, MPI_Comm* made);

int dist_graph_create(decltype(&PMPI_Dist_graph_create) native, MPI_Comm comm, int count,
                      const int* sources, const int* degrees, const int* destinations,
                      const int* weights, MPI_Info info, int reorder, MPI_Comm* made);

int dist_graph_create_adjacent(decltype(&PMPI_Dist_graph_create_adjacent) native, MPI_Comm comm,
                               int in_degree, const int* sources, const int* source_weights,
                               int out_degree, const int* destinations,
                               const int* destination_weights, MPI_Info info, int reorder,
                               MPI_Comm* made);

}  // namespace foamscope::reorder
