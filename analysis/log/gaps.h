#pragma once

#include "analysis/log/log.h"

namespace foamscope::analysis::logs {

/// A sentence for each run that did not end in order, repeats another, or lacks times.
std::vector<std::string> gaps_of(const Log& log);

/// "ended", "stopped by a fatal error" or "no end".
std::string fate_of(const LoggedRun& run);

}  // namespace foamscope::analysis::logs
