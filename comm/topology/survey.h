// What topology.h finds, for code that does not include mpi.h.
#pragma once

#include <optional>
#include <string>

#include "comm/topology/layout.h"

namespace foamscope::topology {

struct Survey {
    /// The same on all ranks. Empty, on all ranks, if any of them failed.
    std::optional<Layout> layout;
    /// On rank 0 only, for the caller to print: why there is no layout, or why the file was left
    /// out of it. Empty if all went well.
    std::string warning;
};

/// locate() on MPI_COMM_WORLD.
Survey locate_world(const std::string& file) noexcept;

}  // namespace foamscope::topology
