#include <filesystem>
#include <thread>

#include "comm/collectives/group.h"
#include "comm/collectives/tests/program/checks.h"

namespace checks {
namespace {

constexpr int enough_to_share = 32 * 8192;

void count_ranks(MPI_Comm comm, Backend backend) {
    int ranks = 1;
    expect_served(Call::allreduce, backend, [&] {
        return trees::allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, comm);
    });
    expect(ranks == size_of(comm));
}

std::vector<MPI_Comm> duplicates(int count) {
    std::vector<MPI_Comm> comms(static_cast<std::size_t>(count));
    for (auto& comm : comms) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    }
    return comms;
}

void free_all(std::vector<MPI_Comm>& comms) {
    for (auto& comm : comms) {
        MPI_Comm_free(&comm);
    }
}

}  // namespace

// MPI uses a freed handle again, here for other ranks. More come and go than may live at once.
void short_lived_communicators() {
    start(Mode::tree, Placing::cyclic);
    for (int turn = 0; turn < (size_of() > 2 ? 12 : 4 * trees::max_groups); ++turn) {
        on_both_parts(turn % (size_of() + 1), [](MPI_Comm part) {
            count_ranks(part, size_of(part) > 1 ? Backend::multilevel : Backend::native);
            expect(mapped_memories() == 0);
        });
    }
    // A duplicate inherits nothing, and outlives its original.
    auto original = duplicates(1);
    compare_allreduce(original[0], enough_to_share, Backend::multilevel);
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(original[0], &copy);
    free_all(original);
    compare_rooted(copy, 1, 100, Backend::multilevel);
    // And one may outlive the trees.
    start(Mode::binomial, Placing::cyclic);
    count_ranks(copy, Backend::binomial);
    trees::stop();
    MPI_Comm_free(&copy);
}

void many_communicators() {
    start(Mode::tree, Placing::one_host);
    auto comms = duplicates(trees::max_groups + 2);
    for (std::size_t index = 0; index < comms.size(); ++index) {
        count_ranks(comms[index],
                    index < trees::max_groups ? Backend::multilevel : Backend::native);
    }
    for (std::size_t index = 0; index < trees::max_shared_memories + 2; ++index) {
        compare_allreduce(comms[index], enough_to_share, Backend::multilevel);
    }
    expect(mapped_memories() == trees::max_shared_memories);
    free_all(comms);
    expect(mapped_memories() == 0);
    count_ranks(MPI_COMM_WORLD, Backend::multilevel);
}

void inter_communicators() {
    start(Mode::tree, Placing::cyclic);
    on_both_parts(1, [](MPI_Comm part) {
        MPI_Comm bridge = MPI_COMM_NULL;
        MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, rank_in() == 0 ? size_of() - 1 : 0, 0,
                             &bridge);
        int word = rank_in() == 0 ? 7 : 0;
        expect_served(Call::bcast, Backend::native, [&] {
            return trees::bcast(&word, 1, MPI_INT, rank_in() == 0 ? MPI_ROOT : 0, bridge);
        });
        int others = 0;
        expect_served(Call::allreduce, Backend::native, [&] {
            return trees::allreduce(&word, &others, 1, MPI_INT, MPI_SUM, bridge);
        });
        expect(others == 7 * (size_of() - size_of(part)));
        expect_served(Call::barrier, Backend::native, [&] { return trees::barrier(bridge); });

        MPI_Comm merged = MPI_COMM_NULL;
        MPI_Intercomm_merge(bridge, rank_in() == 0 ? 1 : 0, &merged);
        count_ranks(merged, Backend::multilevel);
        MPI_Comm_free(&merged);
        MPI_Comm_free(&bridge);
    });
}

// A spawned process knows nothing of the trees, and would not answer them.
void other_worlds() {
    start(Mode::tree, Placing::one_host);
    MPI_Comm child = MPI_COMM_NULL;
    MPI_Comm_spawn(std::filesystem::read_symlink("/proc/self/exe").c_str(), MPI_ARGV_NULL, 1,
                   MPI_INFO_NULL, 0, MPI_COMM_WORLD, &child, MPI_ERRCODES_IGNORE);
    MPI_Comm family = MPI_COMM_NULL;
    MPI_Intercomm_merge(child, 0, &family);
    count_ranks(family, Backend::native);
    MPI_Comm_free(&family);
    MPI_Comm_disconnect(&child);
}

void join_parents(MPI_Comm parents) {
    MPI_Comm family = MPI_COMM_NULL;
    MPI_Intercomm_merge(parents, 1, &family);
    int ranks = 1;
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, family);
    MPI_Comm_free(&family);
    MPI_Comm_disconnect(&parents);
}

void threads() {
    constexpr int calls = 100;
    start(Mode::tree, Placing::one_host);
    auto comms = duplicates(3);
    std::vector<std::jthread> workers;
    workers.reserve(comms.size());
    for (std::size_t index = 0; index < comms.size(); ++index) {
        workers.emplace_back([comm = comms[index], own = 1000 * static_cast<int>(index)] {
            for (int call = 0; call < calls; ++call) {
                int sum = own + call;
                trees::allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
                expect(sum == (own + call) * size_of());
            }
        });
    }
    workers.clear();
    expect(trees::served(Call::allreduce, Backend::multilevel) == calls * comms.size());
    free_all(comms);
}

}  // namespace checks
