// Meters of collectives: each books the bytes that this rank contributes, or for a broadcast or
// scatter, its own copy. `after` runs once the call has succeeded, and reads only the arguments
// that MPI calls significant on this rank. Its trailing `auto...` takes the request of the
// non-blocking form. `pattern` says who waits for whom.
#pragma once

#include <mpi.h>

#include <tuple>

#include "comm/intercept/sink.h"
#include "comm/intercept/tickets.h"

namespace foamscope::intercept::meter {

/// In the root's group of an intercommunicator, no rank has a block of its own.
inline bool has_block(int root) { return root != MPI_ROOT && root != MPI_PROC_NULL; }

inline int rank_in(MPI_Comm comm) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

inline int local_size(MPI_Comm comm) {
    int size = 0;
    PMPI_Comm_size(comm, &size);
    return size;
}

inline int remote_size(MPI_Comm comm) {
    int is_inter = 0;
    int size = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
    return size;
}

inline int out_degree(MPI_Comm comm) {
    int topology = MPI_UNDEFINED;
    int degree = 0;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &degree);
        degree *= 2;
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, rank_in(comm), &degree);
    } else if (topology == MPI_DIST_GRAPH) {
        int in_degree = 0;
        int weighted = 0;
        PMPI_Dist_graph_neighbors_count(comm, &in_degree, &degree, &weighted);
    }
    return degree;
}

inline std::uint64_t bytes_of_blocks(int blocks, int count, MPI_Datatype type) {
    return blocks > 0 ? static_cast<std::uint64_t>(blocks) * bytes_of(count, type) : 0;
}

inline std::uint64_t bytes_of_blocks(int blocks, const int* counts, MPI_Datatype type) {
    std::uint64_t elements = 0;
    for (int block = 0; block < blocks; ++block) {
        elements += static_cast<std::uint64_t>(counts[block]);
    }
    return elements > 0 ? elements * bytes_of(1, type) : 0;
}

inline std::uint64_t bytes_of_blocks(int blocks, const int* counts, const MPI_Datatype* types) {
    std::uint64_t bytes = 0;
    for (int block = 0; block < blocks; ++block) {
        bytes += bytes_of(counts[block], types[block]);
    }
    return bytes;
}

struct Barrier {
    static constexpr Pattern pattern = Pattern::all_to_all;

    static void after(auto /*sink*/, auto... /*arguments*/) {}
};

struct Bcast {
    static constexpr Pattern pattern = Pattern::from_root;

    static void after(auto sink, void* /*buffer*/, int count, MPI_Datatype type, int root,
                      auto... /*rest*/) {
        if (root != MPI_PROC_NULL) {
            sink.moved(bytes_of(count, type));
        }
    }
};

struct Reduce {
    static constexpr Pattern pattern = Pattern::to_root;

    static void after(auto sink, const void* /*in*/, void* /*out*/, int count, MPI_Datatype type,
                      MPI_Op /*op*/, int root, auto... /*rest*/) {
        if (has_block(root)) {
            sink.moved(bytes_of(count, type));
        }
    }
};

struct Allreduce {
    static constexpr Pattern pattern = Pattern::all_to_all;

    static void after(auto sink, const void* /*in*/, void* /*out*/, int count, MPI_Datatype type,
                      auto... /*rest*/) {
        sink.moved(bytes_of(count, type));
    }
};

struct Scan : Allreduce {
    static constexpr Pattern pattern = Pattern::neighbours;
};

struct ReduceScatter {
    static constexpr Pattern pattern = Pattern::neighbours;

    static void after(auto sink, const void* /*in*/, void* /*out*/, auto counts, MPI_Datatype type,
                      MPI_Op /*op*/, MPI_Comm comm, auto... /*request*/) {
        sink.moved(bytes_of_blocks(local_size(comm), counts, type));
    }
};

struct Gather {
    static constexpr Pattern pattern = Pattern::to_root;

    static void after(auto sink, const void* in, int in_count, MPI_Datatype in_type, void* /*out*/,
                      int out_count, MPI_Datatype out_type, int root, auto... /*rest*/) {
        if (has_block(root)) {
            sink.moved(in == MPI_IN_PLACE ? bytes_of(out_count, out_type)
                                          : bytes_of(in_count, in_type));
        }
    }
    static void after(auto sink, const void* in, int in_count, MPI_Datatype in_type, void* /*out*/,
                      const int* out_counts, const int* /*offsets*/, MPI_Datatype out_type,
                      int root, auto... /*rest*/) {
        if (has_block(root)) {
            sink.moved(in == MPI_IN_PLACE ? bytes_of(out_counts[root], out_type)
                                          : bytes_of(in_count, in_type));
        }
    }
};

struct Scatter {
    static constexpr Pattern pattern = Pattern::from_root;

    static void after(auto sink, const void* /*in*/, int in_count, MPI_Datatype in_type, void* out,
                      int out_count, MPI_Datatype out_type, int root, auto... /*rest*/) {
        if (has_block(root)) {
            sink.moved(out == MPI_IN_PLACE ? bytes_of(in_count, in_type)
                                           : bytes_of(out_count, out_type));
        }
    }
    static void after(auto sink, const void* /*in*/, const int* in_counts, const int* /*offsets*/,
                      MPI_Datatype in_type, void* out, int out_count, MPI_Datatype out_type,
                      int root, auto... /*rest*/) {
        if (has_block(root)) {
            sink.moved(out == MPI_IN_PLACE ? bytes_of(in_counts[root], in_type)
                                           : bytes_of(out_count, out_type));
        }
    }
};

struct Allgather {
    static constexpr Pattern pattern = Pattern::neighbours;

    static void after(auto sink, const void* in, int in_count, MPI_Datatype in_type, void* /*out*/,
                      int out_count, MPI_Datatype out_type, auto... /*rest*/) {
        sink.moved(in == MPI_IN_PLACE ? bytes_of(out_count, out_type)
                                      : bytes_of(in_count, in_type));
    }
    static void after(auto sink, const void* in, int in_count, MPI_Datatype in_type, void* /*out*/,
                      const int* out_counts, const int* /*offsets*/, MPI_Datatype out_type,
                      MPI_Comm comm, auto... /*request*/) {
        sink.moved(in == MPI_IN_PLACE ? bytes_of(out_counts[rank_in(comm)], out_type)
                                      : bytes_of(in_count, in_type));
    }
};

template <int (*Partners)(MPI_Comm)>
struct ToEachPartner {
    static constexpr Pattern pattern = Pattern::neighbours;

    static void after(auto sink, const void* in, int in_count, MPI_Datatype in_type, void* /*out*/,
                      int out_count, MPI_Datatype out_type, MPI_Comm comm, auto... /*request*/) {
        sink.moved(in == MPI_IN_PLACE ? bytes_of_blocks(Partners(comm), out_count, out_type)
                                      : bytes_of_blocks(Partners(comm), in_count, in_type));
    }
    static void after(auto sink, const void* in, const int* in_counts, auto /*in_offsets*/,
                      auto in_types, void* /*out*/, const int* out_counts, auto /*out_offsets*/,
                      auto out_types, MPI_Comm comm, auto... /*request*/) {
        sink.moved(in == MPI_IN_PLACE ? bytes_of_blocks(Partners(comm), out_counts, out_types)
                                      : bytes_of_blocks(Partners(comm), in_counts, in_types));
    }
};

using Alltoall = ToEachPartner<remote_size>;
using NeighborAlltoall = ToEachPartner<out_degree>;

/// For a call that only the new communicator's members make.
struct NewGroupComm {
    static void after(auto sink, auto... arguments) {
        if (sink.on_owner_thread) {
            communicator_made(*std::get<sizeof...(arguments) - 1>(std::tie(arguments...)));
        }
    }
};

struct NewComm {
    static void after(auto sink, MPI_Comm parent, auto... rest) {
        if (sink.on_owner_thread) {
            note_start(collective_ticket(Pattern::neighbours, parent, 0), 0);
        }
        NewGroupComm::after(sink, rest...);
    }
};

}  // namespace foamscope::intercept::meter
