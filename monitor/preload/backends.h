// What `foamscope run` may put behind the wrappers: tree collectives, and the reordering of ranks.
#pragma once

#include "monitor/core/monitor.h"

namespace foamscope::preload {

/// Collective over MPI_COMM_WORLD if `may_communicate`; if not, nothing is switched on. `monitor`
/// must never be destroyed.
void start_backends(const monitor::Options& options, monitor::Monitor& monitor,
                    bool may_communicate) noexcept;

}  // namespace foamscope::preload
