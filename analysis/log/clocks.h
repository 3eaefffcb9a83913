// Wall time for each step, from a fine CPU clock and a wall clock of whole seconds.
#pragma once

#include "analysis/log/log.h"

namespace foamscope::analysis::logs {

/// The run's steps come with the differences of the two clocks as printed. They leave with wall
/// times, and the first without start-up. Sets the run's times.
void settle_clocks(LoggedRun& run, std::deque<LoggedStep>& steps);

}  // namespace foamscope::analysis::logs
