// Latency and bandwidth at each level of the machine.
#pragma once

#include <vector>

#include "analysis/calibration.h"
#include "comm/topology/layout.h"

namespace foamscope::calibrate {

/// Collective over the world, and the same on all ranks. One pair plays ping-pong at a time.
std::vector<analysis::Link> measure_links(const topology::Layout& layout, int rank);

}  // namespace foamscope::calibrate
