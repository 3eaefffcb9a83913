#pragma once

#include <string>

#include "analysis/live/status.h"

namespace foamscope::analysis::live {

/// One object and a newline, as docs/watch.md specifies it.
std::string json_line(const Status& status, double now_s);

}  // namespace foamscope::analysis::live
