// No check here depends on how fast anything really is. Where a tree is to win, native MPI is made
// slower than that tree can be: by a multiple of the longest call that a tree has served.
#include <algorithm>
#include <array>
#include <cfenv>
#include <chrono>
#include <thread>

#include "comm/collectives/tests/program/checks.h"

namespace checks {
namespace {

double longest_tree_s = 0;
std::uint64_t native_calls = 0;

void dawdle() {
    ++native_calls;
    if (rank_in() == 0) {  // The others must learn of it.
        std::this_thread::sleep_for(std::chrono::duration<double>(4 * longest_tree_s));
    }
}

int slow_bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    const int code = PMPI_Bcast(buffer, count, type, root, comm);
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
    constexpr std::uint64_t calls = 36;
    native_calls = 0;
    longest_tree_s = 0;
    start(Mode::automatic, Placing::cyclic, {.bcast = slow_bcast});
    for (std::uint64_t call = 0; call < calls; ++call) {
        const int root = static_cast<int>(call) % size_of();
        auto ours = noise(count);
        auto native = ours;
        MPI_Bcast(native.data(), count, MPI_UINT32_T, root, MPI_COMM_WORLD);
        const auto before = native_calls;
        const double begin = MPI_Wtime();
        trees::bcast(ours.data(), count, MPI_UINT32_T, root, MPI_COMM_WORLD);
        longest_tree_s = std::max(longest_tree_s, native_calls == before ? MPI_Wtime() - begin : 0);
        MPI_Allreduce(MPI_IN_PLACE, &longest_tree_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        expect(ours == native);
    }
    const auto trial = trees::trials().at(0);
    expect_agreed(trial);
    expect(trial.call == Call::bcast && trial.min_bytes == 65537 && trial.max_bytes == 131072);
    expect(trial.chosen != Backend::native && trial.tree_ns < trial.native_ns);
    expect(trees::served(Call::bcast, trial.chosen) > 0);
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

// One rank that cannot afford a trial keeps all from it.
void automatic_budget() {
    start(Mode::automatic, Placing::cyclic, {}, rank_in() == 1 ? 0 : 1'000'000);
    std::vector<int> payload(20'000);
    for (int call = 0; call < 40; ++call) {
        trees::bcast(payload.data(), 20'000, MPI_INT, 0, MPI_COMM_WORLD);
    }
    expect(trees::served(Call::bcast, Backend::native) == 40 && trees::trials().empty());
}

// They are timed, with traps on, and still give native's very bits.
void automatic_sums() {
    constexpr int count = 4200;
    constexpr std::uint64_t calls = 204;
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
