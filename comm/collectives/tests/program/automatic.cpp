// No check here depends on how fast anything really is. Where a tree is to win, native MPI is made
// slower than that tree can be: by a multiple of the time since the last call.
#include <algorithm>
#include <array>
#include <cfenv>
#include <chrono>
#include <thread>

#include "comm/collectives/tests/program/checks.h"

namespace checks {
namespace {

std::chrono::steady_clock::time_point call_began;
std::uint64_t native_calls = 0;

void dawdle() {
    ++native_calls;
    if (rank_in() == 0) {  // The others must learn of it.
        std::this_thread::sleep_for(3 * (std::chrono::steady_clock::now() - call_began));
    }
}

int slow_bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    const int code = PMPI_Bcast(buffer, count, type, root, comm);
    PMPI_Barrier(comm);
    dawdle();
    return code;
}

int counted_allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                      MPI_Comm comm) {
    ++native_calls;
    return PMPI_Allreduce(send, receive, count, type, op, comm);
}

void expect_agreed(const trees::Trial& trial) {
    const std::array<std::uint64_t, 4> own{static_cast<std::uint64_t>(trial.chosen),
                                           trial.native_ns, trial.tree_ns, trial.tree_calls};
    auto first = own;
    MPI_Bcast(first.data(), 4, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    expect(own == first && trial.native_ns > 0 && trial.tree_ns > 0 && trial.cost_ns > 0);
}

}  // namespace

void automatic_choice() {
    constexpr int count = 20'000;
    constexpr std::uint64_t calls = 12;
    native_calls = 0;
    start(Mode::automatic, Placing::cyclic, {.bcast = slow_bcast});
    for (std::uint64_t call = 0; call < calls; ++call) {
        const int root = static_cast<int>(call) % size_of();
        auto ours = noise(count);
        auto native = ours;
        MPI_Bcast(native.data(), count, MPI_UINT32_T, root, MPI_COMM_WORLD);
        call_began = std::chrono::steady_clock::now();
        MPI_Barrier(MPI_COMM_WORLD);
        trees::bcast(ours.data(), count, MPI_UINT32_T, root, MPI_COMM_WORLD);
        expect(ours == native);
    }
    const auto trial = trees::trials().at(0);
    expect_agreed(trial);
    expect(trial.call == Call::bcast && trial.min_bytes == 65537 && trial.max_bytes == 131072);
    expect(trial.chosen != Backend::native && trial.tree_ns < trial.native_ns);
    expect(trial.tree_calls > 0 && trial.tree_calls == trees::served(Call::bcast, trial.chosen));
    expect(trial.native_calls == native_calls && trial.tree_calls + native_calls == calls);

    // Whoever wins here, each result must be right: in place too, where a trial must not add twice.
    for (std::uint64_t call = 0; call < calls; ++call) {
        std::vector<int> ones(count, 1);
        trees::allreduce(MPI_IN_PLACE, ones.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        expect(std::ranges::count(ones, size_of()) == count);
        std::vector<int> sums(count, 0);
        trees::reduce(ones.data(), sums.data(), count, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
        expect(rank_in() != 1 || std::ranges::count(sums, size_of() * size_of()) == count);
    }
    expect(trees::trials().size() == 3);
    std::ranges::for_each(trees::trials(), expect_agreed);
}

// They are timed, with traps on, and still give native's very bits.
void automatic_sums() {
    constexpr int count = 5000;
    constexpr std::uint64_t calls = 44;
    native_calls = 0;
    start(Mode::automatic, Placing::cyclic, {.allreduce = counted_allreduce});
    std::vector<double> terms;
    for (const auto number : noise(count)) {
        terms.push_back(1.0 / (number + 1.0));
    }
    std::vector<double> native(count);
    MPI_Allreduce(terms.data(), native.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    for (std::uint64_t call = 0; call < calls; ++call) {
        std::vector<double> ours(count);
        trees::allreduce(terms.data(), ours.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        expect(ours == native);
    }
    fedisableexcept(FE_ALL_EXCEPT);
    const auto trial = trees::trials().at(0);
    expect_agreed(trial);
    expect(trial.order_matters == (size_of() > 2));
    expect(!trial.order_matters || (trial.chosen == Backend::native && native_calls == calls));
}

}  // namespace checks
