// What a monitor needs of MPI, without including mpi.h.
#pragma once

#include <string>
#include <vector>

#include "comm/intercept/rebinder.h"

namespace foamscope::intercept {

/// A hook for MPI_Abort and for each call in the table.
std::vector<Hook> mpi_hooks();

/// The first line of the loaded MPI library's description. Callable before MPI_Init.
std::string mpi_library_version();

/// Whether one MPI is loaded, of the family that this was compiled for. If it is not, handles
/// have another size, and no wrapper and no function below may be used.
bool mpi_matches_build();

struct World {
    int rank = 0;
    int size = 1;
};

/// A single rank if MPI is not running.
World mpi_world();

}  // namespace foamscope::intercept
