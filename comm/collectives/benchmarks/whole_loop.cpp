// collective_loop WORKLOAD CALLS
//
// A plain MPI program, to be run under `foamscope run`. It makes one call over and over, from root
// 0, and prints the seconds from its first call to its last.
#include <cstdio>

#include "comm/collectives/benchmarks/workload.h"

int main(int argc, char** argv) try {
    namespace trees = foamscope::collectives;
    const std::vector<std::string> arguments(argv, argv + argc);
    trees::Workload workload(arguments.at(1));
    const int calls = std::stoi(arguments.at(2));
    MPI_Init(&argc, &argv);
    PMPI_Barrier(MPI_COMM_WORLD);
    const double begin = MPI_Wtime();
    workload.run({MPI_Bcast, MPI_Reduce, MPI_Allreduce, MPI_Barrier}, 0, calls);
    PMPI_Barrier(MPI_COMM_WORLD);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        std::printf("%.9f\n", MPI_Wtime() - begin);
    }
    return MPI_Finalize();
} catch (const std::exception&) {
    std::fputs("usage: collective_loop WORKLOAD CALLS\n", stderr);
    return 2;
}
