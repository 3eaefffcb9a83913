// Where the ranks of a job are.
#pragma once

#include <mpi.h>

#include <string>

#include "comm/topology/survey.h"

namespace foamscope::topology {

/// Collective over any intra-communicator. It makes only PMPI collectives on `comm`, and no new
/// communicator. Floating-point traps are off meanwhile. One rank of each host loads hwloc.
///
/// `file` is a topology.conf, a site file, or empty. Only rank 0's counts, and only rank 0 reads
/// it.
///
/// hwloc's HWLOC_SYNTHETIC, such as "pack:2 l3:2 core:2 pu:1", stands in for the real hardware if
/// it is set before the first call. `pretended` does so for this rank's host name and binding.
Survey locate(MPI_Comm comm, const std::string& file = {},
              const Whereabouts* pretended = nullptr) noexcept;

}  // namespace foamscope::topology
