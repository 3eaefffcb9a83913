#include <numeric>

#include "monitor/tests/programs/known_traffic.h"

namespace {

// The blocking call, then the non-blocking one.
#define BOTH(bytes, blocking, nonblocking, ...)      \
    CALL(bytes, blocking, __VA_ARGS__);              \
    CALL(bytes, nonblocking, __VA_ARGS__, &request); \
    CALL(0, Wait, &request, MPI_STATUS_IGNORE)

// Rank r's block is r + 1 ints.
struct Blocks {
    explicit Blocks(const Script& s)
        : counts(static_cast<std::size_t>(s.size)),
          mine(counts.size(), s.rank + 1),
          offsets(counts.size()),
          types(counts.size(), MPI_INT),
          all_bytes(2 * s.size * (s.size + 1)) {
        std::iota(counts.begin(), counts.end(), 1);
        for (std::size_t rank = 0; rank < offsets.size(); ++rank) {
            offsets[rank] = 64 * static_cast<int>(rank);
        }
    }

    std::vector<int> counts;
    std::vector<int> mine;
    std::vector<int> offsets;
    std::vector<MPI_Datatype> types;
    int all_bytes;
};

void reduce(Script& s, const Blocks& b, int* out, int* in, MPI_Comm world) {
    MPI_Request request = MPI_REQUEST_NULL;
    BOTH(0, Barrier, Ibarrier, world);
    BOTH(28, Bcast, Ibcast, in, 7, MPI_INT, 1, world);
    BOTH(12, Reduce, Ireduce, out, in, 3, MPI_INT, MPI_SUM, 1, world);
    BOTH(16, Allreduce, Iallreduce, MPI_IN_PLACE, in, 2, MPI_DOUBLE, MPI_MAX, world);
    BOTH(20, Scan, Iscan, out, in, 5, MPI_INT, MPI_SUM, world);
    BOTH(24, Exscan, Iexscan, out, in, 6, MPI_INT, MPI_SUM, world);
    BOTH(b.all_bytes, Reduce_scatter, Ireduce_scatter, out, in, b.counts.data(), MPI_INT, MPI_SUM,
         world);
    BOTH(8 * s.size, Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM,
         world);
}

// The root works in place, and each rank passes nonsense where MPI says that it does not matter.
void gather_and_scatter(Script& s, const Blocks& b, int* out, int* in, MPI_Comm world) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int own = s.rank + 1;
    MPI_Datatype none = MPI_DATATYPE_NULL;
    if (s.rank == 1) {
        BOTH(12, Gather, Igather, MPI_IN_PLACE, 77, none, in, 3, MPI_INT, 1, world);
        BOTH(4 * own, Gatherv, Igatherv, MPI_IN_PLACE, 77, none, in, b.counts.data(),
             b.offsets.data(), MPI_INT, 1, world);
        BOTH(16, Scatter, Iscatter, out, 4, MPI_INT, MPI_IN_PLACE, 77, none, 1, world);
        BOTH(4 * own, Scatterv, Iscatterv, out, b.counts.data(), b.offsets.data(), MPI_INT,
             MPI_IN_PLACE, 77, none, 1, world);
    } else {
        BOTH(12, Gather, Igather, out, 3, MPI_INT, nullptr, 77, none, 1, world);
        BOTH(4 * own, Gatherv, Igatherv, out, own, MPI_INT, nullptr, nullptr, nullptr, none, 1,
             world);
        BOTH(16, Scatter, Iscatter, nullptr, 77, none, in, 4, MPI_INT, 1, world);
        BOTH(4 * own, Scatterv, Iscatterv, nullptr, nullptr, nullptr, none, in, own, MPI_INT, 1,
             world);
    }
    BOTH(8, Allgather, Iallgather, out, 2, MPI_INT, in, 2, MPI_INT, world);
    CALL(12, Allgather, MPI_IN_PLACE, 77, none, in, 3, MPI_INT, world);
    BOTH(4 * own, Allgatherv, Iallgatherv, MPI_IN_PLACE, 77, none, in, b.counts.data(),
         b.offsets.data(), MPI_INT, world);
    BOTH(8 * s.size, Alltoall, Ialltoall, out, 2, MPI_INT, in, 2, MPI_INT, world);
    CALL(12 * s.size, Alltoall, MPI_IN_PLACE, 77, none, in, 3, MPI_INT, world);
    BOTH(b.all_bytes, Alltoallv, Ialltoallv, out, b.counts.data(), b.offsets.data(), MPI_INT, in,
         b.mine.data(), b.offsets.data(), MPI_INT, world);
    BOTH(b.all_bytes, Alltoallw, Ialltoallw, out, b.counts.data(), b.offsets.data(), b.types.data(),
         in, b.mine.data(), b.offsets.data(), b.types.data(), world);
}

void exchange_with_neighbours(Script& s, int* out, int* in) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm ring = MPI_COMM_NULL;
    const int three = 3;
    const int zero = 0;
    const MPI_Aint start = 0;
    MPI_Datatype type = MPI_INT;
    CALL(0, Dist_graph_create_adjacent, MPI_COMM_WORLD, 1, &s.previous, &three, 1, &s.next, &three,
         MPI_INFO_NULL, 0, &ring);
    BOTH(4, Neighbor_allgather, Ineighbor_allgather, out, 1, type, in, 1, type, ring);
    BOTH(12, Neighbor_allgatherv, Ineighbor_allgatherv, out, 3, type, in, &three, &zero, type,
         ring);
    BOTH(8, Neighbor_alltoall, Ineighbor_alltoall, out, 2, type, in, 2, type, ring);
    BOTH(12, Neighbor_alltoallv, Ineighbor_alltoallv, out, &three, &zero, type, in, &three, &zero,
         type, ring);
    BOTH(12, Neighbor_alltoallw, Ineighbor_alltoallw, out, &three, &start, &type, in, &three,
         &start, &type, ring);
}

}  // namespace

void run_collectives(Script& s) {
    const Blocks blocks(s);
    reduce(s, blocks, s.out.data(), s.in.data(), MPI_COMM_WORLD);
    gather_and_scatter(s, blocks, s.out.data(), s.in.data(), MPI_COMM_WORLD);
    exchange_with_neighbours(s, s.out.data(), s.in.data());
}
