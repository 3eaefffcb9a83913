// Describes the hardware, through hwloc.
#pragma once

#include <string>

#include "format/facts.h"

namespace foamscope::monitor {

/// The `host` section. It takes milliseconds, so one rank on each host does it.
format::Section describe_host();

/// The processors that the calling thread may run on, such as "0-3,8"; empty if unknown.
std::string allowed_cpus();

}  // namespace foamscope::monitor
