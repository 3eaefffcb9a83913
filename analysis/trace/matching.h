#pragma once

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

/// Finds the episode's messages and collectives anew, and sets each operation's `meeting`. It goes
/// by numbers alone, so the clocks need not be aligned.
void match_partners(Episode& episode);

}  // namespace foamscope::analysis::trace
