// The one table of wrapped MPI calls.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// X(name without "MPI_", number of parameters, meter). The parameters' types come from mpi.h;
// the meter, from meters_*.h, says how many bytes the call moves, and between whom.
// clang-format off
#define FOAMSCOPE_MPI_CALLS(X) \
    X(Send, 6, Send)                  X(Isend, 7, Send)            X(Send_init, 7, SendInit)  \
    X(Bsend, 6, Send)                 X(Ibsend, 7, Send)           X(Bsend_init, 7, SendInit) \
    X(Ssend, 6, Send)                 X(Issend, 7, Send)           X(Ssend_init, 7, SendInit) \
    X(Rsend, 6, Send)                 X(Irsend, 7, Send)           X(Rsend_init, 7, SendInit) \
    X(Recv, 7, Recv)                  X(Irecv, 7, Irecv)           X(Recv_init, 7, RecvInit)  \
    X(Mrecv, 5, Recv)                 X(Imrecv, 5, Irecv)                                     \
    X(Sendrecv, 12, Sendrecv)         X(Sendrecv_replace, 9, Sendrecv)                        \
    X(Probe, 4, Probe)                X(Iprobe, 5, Probe)                                     \
    X(Mprobe, 5, Mprobe)              X(Improbe, 6, Mprobe)                                   \
    X(Start, 1, Start)                X(Startall, 2, Start)                                   \
    X(Wait, 2, CompleteOne)           X(Test, 3, CompleteOne)                                 \
    X(Waitany, 4, CompleteAny)        X(Testany, 5, CompleteAny)                              \
    X(Waitall, 3, CompleteAll)        X(Testall, 4, CompleteAll)                              \
    X(Waitsome, 5, CompleteSome)      X(Testsome, 5, CompleteSome)                            \
    X(Request_get_status, 3, None)    X(Request_free, 1, RequestFree)                         \
    X(Cancel, 1, None)                X(Buffer_detach, 2, None)                               \
    X(Pack, 7, Pack)                  X(Unpack, 7, Unpack)                                    \
    X(Barrier, 1, Barrier)            X(Ibarrier, 2, Barrier)                                 \
    X(Bcast, 5, Bcast)                X(Ibcast, 6, Bcast)                                     \
    X(Reduce, 7, Reduce)              X(Ireduce, 8, Reduce)                                   \
    X(Allreduce, 6, Allreduce)        X(Iallreduce, 7, Allreduce)                             \
    X(Scan, 6, Scan)                  X(Iscan, 7, Scan)                                       \
    X(Exscan, 6, Scan)                X(Iexscan, 7, Scan)                                     \
    X(Gather, 8, Gather)              X(Igather, 9, Gather)                                   \
    X(Gatherv, 9, Gather)             X(Igatherv, 10, Gather)                                 \
    X(Scatter, 8, Scatter)            X(Iscatter, 9, Scatter)                                 \
    X(Scatterv, 9, Scatter)           X(Iscatterv, 10, Scatter)                               \
    X(Allgather, 7, Allgather)        X(Iallgather, 8, Allgather)                             \
    X(Allgatherv, 8, Allgather)       X(Iallgatherv, 9, Allgather)                            \
    X(Alltoall, 7, Alltoall)          X(Ialltoall, 8, Alltoall)                               \
    X(Alltoallv, 9, Alltoall)         X(Ialltoallv, 10, Alltoall)                             \
    X(Alltoallw, 9, Alltoall)         X(Ialltoallw, 10, Alltoall)                             \
    X(Reduce_scatter, 6, ReduceScatter)        X(Ireduce_scatter, 7, ReduceScatter)           \
    X(Reduce_scatter_block, 6, ReduceScatter)  X(Ireduce_scatter_block, 7, ReduceScatter)     \
    X(Neighbor_allgather, 7, Allgather)        X(Ineighbor_allgather, 8, Allgather)           \
    X(Neighbor_allgatherv, 8, Allgather)       X(Ineighbor_allgatherv, 9, Allgather)          \
    X(Neighbor_alltoall, 7, NeighborAlltoall)  X(Ineighbor_alltoall, 8, NeighborAlltoall)     \
    X(Neighbor_alltoallv, 9, NeighborAlltoall) X(Ineighbor_alltoallv, 10, NeighborAlltoall)   \
    X(Neighbor_alltoallw, 9, NeighborAlltoall) X(Ineighbor_alltoallw, 10, NeighborAlltoall)   \
    X(Comm_dup, 2, NewComm)           X(Comm_idup, 3, None)        X(Comm_free, 1, None)      \
    X(Comm_dup_with_info, 3, NewComm) X(Comm_create, 3, NewComm)                              \
    X(Comm_create_group, 4, NewGroupComm)      X(Comm_split, 4, NewComm)                      \
    X(Comm_split_type, 5, NewComm)    X(Intercomm_create, 6, NewComm)                         \
    X(Intercomm_merge, 3, NewComm)    X(Cart_create, 6, NewComm)   X(Cart_sub, 3, NewComm)    \
    X(Graph_create, 6, NewComm)       X(Dist_graph_create, 9, NewComm)                        \
    X(Dist_graph_create_adjacent, 10, NewComm)
// clang-format on

namespace foamscope::intercept {

/// Finalize has no wrapper in the table: the monitor that sees it books its own wait there.
enum class Call : std::uint8_t {
#define FOAMSCOPE_ENUMERATOR(name, parameters, meter) name,
    FOAMSCOPE_MPI_CALLS(FOAMSCOPE_ENUMERATOR) Finalize
#undef FOAMSCOPE_ENUMERATOR
};

constexpr std::size_t index_of(Call call) { return static_cast<std::size_t>(call); }

inline constexpr std::size_t call_count = index_of(Call::Finalize) + 1;

inline constexpr std::array<const char*, call_count> call_names = {
#define FOAMSCOPE_NAME(name, parameters, meter) "MPI_" #name,
    FOAMSCOPE_MPI_CALLS(FOAMSCOPE_NAME) "MPI_Finalize"
#undef FOAMSCOPE_NAME
};

}  // namespace foamscope::intercept
