#include <unistd.h>

#include <array>
#include <utility>

#include "comm/collectives/tests/program/checks.h"

namespace checks {
namespace {

std::vector<int> handled_errors;

void note_error(MPI_Comm* /*comm*/, int* code, ...) {
    MPI_Error_class(*code, &handled_errors.emplace_back());
}

void expect_all_native() {
    int ranks = 1;
    trees::allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    expect(ranks == size_of());
    for (const auto backend : {Backend::binomial, Backend::multilevel}) {
        expect(trees::served(Call::allreduce, backend) == 0);
    }
}

}  // namespace

void wildcards() {
    start(Mode::tree, Placing::cyclic);
    int word = 0;
    MPI_Request any = MPI_REQUEST_NULL;
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &any);
    for (const int count : {1, 300'000, 1}) {
        compare_rooted(MPI_COMM_WORLD, 1, count, Backend::multilevel);
    }
    int is_done = 0;
    MPI_Test(&any, &is_done, MPI_STATUS_IGNORE);
    expect(is_done == 0);
    trees::barrier(MPI_COMM_WORLD);

    // Nor do we take the user's, with the tag that we are using.
    const int rank = rank_in();
    const int next = (rank + 1) % size_of();
    std::array<MPI_Request, 2> sends{};
    for (auto& send : sends) {
        MPI_Isend(&rank, 1, MPI_INT, next, 1, MPI_COMM_WORLD, &send);
    }
    compare_allreduce(MPI_COMM_WORLD, 1, Backend::multilevel);
    MPI_Wait(&any, MPI_STATUS_IGNORE);
    expect((word + 1) % size_of() == rank);
    MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    expect((word + 1) % size_of() == rank);
    MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
}

// Rank 0 reaches the barrier only after rank 1, waiting inside it, has taken a message.
void progress() {
    for (const auto placing : {Placing::one_host, Placing::cyclic}) {
        start(Mode::tree, placing);
        compare_allreduce(MPI_COMM_WORLD, 300'000, Backend::multilevel);
        expect(placing != Placing::one_host || mapped_memories() == 1);
        std::vector<int> letter(1 << 20, rank_in());
        const auto length = static_cast<int>(letter.size());
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank_in() == 0) {
            MPI_Recv(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            usleep(5000);
            MPI_Ssend(letter.data(), length, MPI_INT, 1, 0, MPI_COMM_WORLD);
        } else if (rank_in() == 1) {
            MPI_Irecv(letter.data(), length, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
            MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
        }
        expect_served(Call::barrier, Backend::multilevel,
                      [] { return trees::barrier(MPI_COMM_WORLD); });
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        expect(rank_in() != 1 || letter.back() == 0);
    }
}

void wrong_arguments() {
    start(Mode::tree, Placing::cyclic);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    compare_allreduce(comm, 1, Backend::multilevel);

    std::array<double, 4> in{};
    std::array<double, 4> out{};
    // After a user's handler, MPICH returns success.
    const auto expect_error = [](int error_class, int /*code*/) {
        expect(std::exchange(handled_errors, {}) == std::vector{error_class});
    };
    expect_error(MPI_ERR_ROOT, trees::bcast(in.data(), 1, MPI_DOUBLE, size_of(), comm));
    expect_error(MPI_ERR_COUNT, trees::bcast(in.data(), -1, MPI_DOUBLE, 0, comm));
    expect_error(MPI_ERR_TYPE, trees::bcast(in.data(), 1, MPI_DATATYPE_NULL, 0, comm));
    expect_error(MPI_ERR_OP, trees::allreduce(in.data(), out.data(), 1, MPI_DOUBLE, MPI_BOR, comm));
    expect_error(MPI_ERR_OP,
                 trees::reduce(in.data(), out.data(), 1, MPI_DOUBLE, MPI_OP_NULL, 0, comm));

    // A type that was not committed fails inside our call, and only on the rank that has it.
    MPI_Datatype loose = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &loose);
    if (rank_in() == size_of() - 1) {
        const int code = trees::bcast(in.data(), 1, loose, 0, comm);
        expect(code != MPI_SUCCESS);
        expect_error(MPI_ERR_TYPE, code);
    } else {
        trees::bcast(in.data(), 2, MPI_DOUBLE, 0, comm);
    }
    compare_allreduce(comm, 1, Backend::multilevel);
    MPI_Type_free(&loose);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(&comm);
}

void failed_starts() {
    const bool is_odd_one = rank_in() == size_of() - 1;
    expect(!start(is_odd_one ? Mode::binomial : Mode::tree, Placing::cyclic).empty());
    expect_all_native();
    expect(!(is_odd_one ? trees::start({Mode::tree}, {}, {}) : start(Mode::tree, Placing::cyclic))
                .empty());
    expect_all_native();
    expect(start(Mode::off, Placing::cyclic).empty());
    expect_all_native();
    expect(start(Mode::tree, Placing::cyclic).empty());
    compare_allreduce(MPI_COMM_WORLD, 1, Backend::multilevel);
}

}  // namespace checks
