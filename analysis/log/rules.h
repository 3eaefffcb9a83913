// The rules that only a log needs, since a capture has measured what they infer.
#pragma once

#include "analysis/findings/review.h"
#include "analysis/log/log.h"

namespace foamscope::analysis::logs {

/// Returns the time off the CPU that the writes explain.
double periodic_writes(rules::Review& review, const Log& log);

void off_cpu(rules::Review& review, const Log& log, double explained_s);

}  // namespace foamscope::analysis::logs
