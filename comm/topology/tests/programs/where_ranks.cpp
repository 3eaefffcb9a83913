// where_ranks FILE...: for each file, surveys the world in reverse order. Each rank writes to
// where.RANK a line with the level at which it meets each world rank, and then its warning.
// Rank r claims the processors that the variable CPUS_r lists, if that is set.
#include <cfenv>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "comm/topology/topology.h"

int main(int argc, char** argv) {
    namespace topology = foamscope::topology;
    MPI_Init(&argc, &argv);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    // Set only now, so that MPI itself sees the real hardware.
    setenv("HWLOC_SYNTHETIC", "pack:2 l3:2 core:2 pu:1", 1);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    const char* claimed = std::getenv(("CPUS_" + std::to_string(rank)).c_str());
    std::istringstream cpus(claimed == nullptr ? "" : claimed);
    const topology::Whereabouts here{topology::host_name(),
                                     {std::istream_iterator<std::uint32_t>(cpus), {}}};

    std::ofstream out("where." + std::to_string(rank));
    for (int file = 1; file < argc; ++file) {
        const auto survey =
            topology::locate(reversed, argv[file], claimed == nullptr ? nullptr : &here);
        const auto& [machine, slots] = *survey.layout;
        const auto own = slots.rbegin() + rank;
        for (auto other = slots.rbegin(); other != slots.rend(); ++other) {
            out << (other == own ? "-" : machine.levels[machine.level_between(*own, *other)].name)
                << ',';
        }
        out << '|' << survey.warning << '\n';
    }
    MPI_Comm_free(&reversed);
    MPI_Finalize();
}
