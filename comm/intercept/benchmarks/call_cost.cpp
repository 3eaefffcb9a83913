// Prints what a preloaded tool adds to an MPI call. One process alternates between loops through
// MPI_*, which the tool sees, and through PMPI_*, which it does not, so both share any noise.
// Each line is one round: nanoseconds per call, bare, through the tool, and between two reads
// of the clock, which is the least that any timing tool can add.
#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdio>

#include "comm/intercept/clock.h"

namespace {

constexpr int rounds = 30;
constexpr int repeats = 5000;
constexpr int calls_per_repeat = 4;

std::uint64_t clocked_ticks = 0;

template <auto Call>
constexpr auto clocked = [](auto... arguments) {
    const auto begin = foamscope::intercept::ticks();
    Call(arguments...);
    clocked_ticks += foamscope::intercept::ticks() - begin;
};

// The calls of a halo exchange and a residual, which are nearly all that OpenFOAM makes.
template <auto Irecv, auto Isend, auto Waitall, auto Allreduce>
double ns_per_call() {
    double out = 1;
    double in = 0;
    std::array<MPI_Request, 2> requests{};
    const auto begin = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; ++repeat) {
        Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests.front());
        Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests.back());
        Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
        Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - begin;
    return taken.count() / (repeats * calls_per_repeat);
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int round = 0; round < rounds; ++round) {
        const double bare = ns_per_call<PMPI_Irecv, PMPI_Isend, PMPI_Waitall, PMPI_Allreduce>();
        const double seen = ns_per_call<MPI_Irecv, MPI_Isend, MPI_Waitall, MPI_Allreduce>();
        const double floor = ns_per_call<clocked<PMPI_Irecv>, clocked<PMPI_Isend>,
                                         clocked<PMPI_Waitall>, clocked<PMPI_Allreduce>>();
        std::printf("round %.2f %.2f %.2f\n", bare, seen, floor);
    }
    MPI_Finalize();
}
