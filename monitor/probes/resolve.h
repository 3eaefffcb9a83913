// Turns samples into names, which mean something on another machine.
#pragma once

#include "format/samples.h"
#include "monitor/probes/stack_sample.h"

namespace foamscope::monitor {

/// Reads the objects' files and none of the program's memory, so any thread may call it at any
/// time.
format::Samples resolve(const SampleBatch& batch);

}  // namespace foamscope::monitor
