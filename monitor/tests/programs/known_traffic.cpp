// Needs an even number of ranks. Each writes its expectations to the file expected.RANK.
#include "monitor/tests/programs/known_traffic.h"

#include <array>
#include <fstream>

namespace {

void send_on_reversed_communicators(Script& s) {
    // Each communicator is freed before the next is made, so MPI uses its handle again.
    for (const int direction : {-1, 1, -1}) {
        MPI_Comm comm = MPI_COMM_NULL;
        CALL(0, Comm_split, MPI_COMM_WORLD, 0, direction * s.rank, &comm);
        const int me = direction > 0 ? s.rank : s.size - 1 - s.rank;
        CALL(s.to(direction > 0 ? s.next : s.previous, 4), Sendrecv_replace, s.in.data(), 1,
             MPI_INT, (me + 1) % s.size, 0, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
        PMPI_Comm_free(&comm);
    }
}

void use_an_intercommunicator(Script& s) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm merged = MPI_COMM_NULL;
    const bool odd = s.rank % 2 == 1;
    CALL(0, Comm_split, MPI_COMM_WORLD, s.rank % 2, s.rank, &half);
    CALL(0, Intercomm_create, half, 0, MPI_COMM_WORLD, odd ? 0 : 1, 5, &inter);
    CALL(s.to(s.rank ^ 1, 12), Sendrecv_replace, s.in.data(), 3, MPI_INT, s.rank / 2, 0, s.rank / 2,
         0, inter, MPI_STATUS_IGNORE);
    const int own_root = s.rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
    const int root = odd ? 0 : own_root;
    CALL(odd || s.rank == 0 ? 8 : 0, Bcast, s.in.data(), 2, MPI_INT, root, inter);
    CALL(odd ? 8 : 0, Gather, s.out.data(), 2, MPI_INT, s.in.data(), 2, MPI_INT, root, inter);
    CALL(4 * s.size / 2, Alltoall, s.out.data(), 1, MPI_INT, s.in.data(), 1, MPI_INT, inter);
    CALL(0, Intercomm_merge, inter, s.rank % 2, &merged);
}

void make_communicators(Script& s) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    CALL(0, Comm_dup, MPI_COMM_WORLD, &comm);
    CALL(0, Comm_free, &comm);
    CALL(0, Comm_dup_with_info, MPI_COMM_WORLD, MPI_INFO_NULL, &comm);
    CALL(0, Comm_idup, MPI_COMM_WORLD, &comm, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
    CALL(0, Comm_create, MPI_COMM_WORLD, group, &comm);
    CALL(0, Comm_create_group, MPI_COMM_WORLD, group, 0, &comm);
    CALL(0, Comm_split_type, MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    const int one = 1;
    CALL(0, Dist_graph_create, MPI_COMM_WORLD, 1, &s.rank, &one, &s.next, &one, MPI_INFO_NULL, 0,
         &comm);
    const std::array pair_index{1, 2};
    const std::array pair_edges{1, 0};
    CALL(0, Graph_create, MPI_COMM_WORLD, 2, pair_index.data(), pair_edges.data(), 0, &comm);
    if (s.rank < 2) {
        CALL(8, Neighbor_alltoall, s.out.data(), 2, MPI_INT, s.in.data(), 2, MPI_INT, comm);
    }
    const std::array shape{s.size, 1};
    const std::array periodic{0, 0};
    const std::array keep{1, 0};
    MPI_Comm grid = MPI_COMM_NULL;
    CALL(0, Cart_create, MPI_COMM_WORLD, 2, shape.data(), periodic.data(), 0, &grid);
    CALL(0, Cart_sub, grid, keep.data(), &comm);
    CALL(2 * 12, Neighbor_alltoall, s.out.data(), 3, MPI_INT, s.in.data(), 3, MPI_INT, comm);
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    Script s;
    MPI_Comm_rank(MPI_COMM_WORLD, &s.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &s.size);
    s.next = (s.rank + 1) % s.size;
    s.previous = (s.rank + s.size - 1) % s.size;

    run_point_to_point(s);
    run_collectives(s);
    send_on_reversed_communicators(s);
    use_an_intercommunicator(s);
    make_communicators(s);

    s.expect("MPI_Finalize", 0);
    std::ofstream file("expected." + std::to_string(s.rank));
    for (const auto& [call, expected] : s.calls) {
        file << "call " << call << ' ' << expected.count << ' ' << expected.bytes << '\n';
    }
    for (const auto& [peer, expected] : s.peers) {
        file << "peer " << peer << ' ' << expected.count << ' ' << expected.bytes << '\n';
    }
    MPI_Finalize();
}
