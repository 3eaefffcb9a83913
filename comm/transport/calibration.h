// The measurement behind `--transport auto`.
#pragma once

#include <mpi.h>

#include "comm/transport/status.h"

namespace foamscope::transport {

/// Collective over the ranks of one host, before they send anything else. The first and the last
/// time each engine and MPI's own ways, and all take the sizes from which each paid. If there is no
/// memory for it, or no time, the status stays as it is.
void calibrate(Status& status, MPI_Comm host) noexcept;

}  // namespace foamscope::transport
