// simulated RANKS_PER_HOST HOSTS_PER_SWITCH SWITCHES_PER_SITE WORKLOAD...
//
// For SimGrid's smpirun, on hosts named h0, h1 and so on. Prints "MODE WORKLOAD SECONDS" for each
// tree: the simulated time of a call, as the mean over two roots.
#include <cstdio>

#include "comm/collectives/benchmarks/workload.h"

namespace foamscope::collectives {
namespace {

mapping::Placement placement_on_hosts(std::uint32_t ranks, std::uint32_t ranks_per_host) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    const int own = std::stoi(name.data() + 1);
    mapping::Placement placement(ranks);
    MPI_Allgather(&own, 1, MPI_INT, placement.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<std::uint32_t> taken(ranks / ranks_per_host);
    for (auto& place : placement) {
        place = place * ranks_per_host + taken[place]++;
    }
    return placement;
}

void simulate(const std::vector<std::string>& arguments) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::array<std::uint32_t, 4> sizes{0, 0, 0, static_cast<std::uint32_t>(ranks)};
    for (std::size_t level = 0; level < 3; ++level) {
        sizes[level] = static_cast<std::uint32_t>(std::stoul(arguments[level]));
        sizes[3] /= sizes[level];
    }
    auto machine = mapping::regular_machine(sizes, std::array{1.0, 10.0, 100.0, 1000.0});
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        machine.slots[slot].host = slot / sizes[0];
    }
    const auto placement = placement_on_hosts(machine.size(), sizes[0]);

    for (const auto mode : {Mode::binomial, Mode::two_level, Mode::tree}) {
        start({.mode = mode, .is_simulated = true}, machine, placement);
        barrier(MPI_COMM_WORLD);  // Sets the trees up.
        for (const auto& text : std::span(arguments).subspan(3)) {
            Workload workload(text);
            double mean = 0;
            for (const int root : {0, 2 * ranks / 3}) {
                mean +=
                    time_on_all_ranks(MPI_Wtime, [&] { workload.run(through_trees, root); }) / 2;
            }
            if (served(workload.call(), Backend::native) > 0 ||
                served(workload.call(), backend_of(mode)) == 0) {
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
            if (rank == 0) {
                std::printf("%s %s %g\n", std::string(name_of(mode)).c_str(), text.c_str(), mean);
            }
        }
    }
    stop();
}

}  // namespace
}  // namespace foamscope::collectives

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    foamscope::collectives::simulate({argv + 1, argv + argc});
    MPI_Finalize();
}
