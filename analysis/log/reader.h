// Lines to runs and steps.
#pragma once

#include "analysis/log/lines.h"
#include "analysis/log/log.h"

namespace foamscope::analysis::logs {

/// A file is no log unless it has one of OpenFOAM's own lines within so much text.
inline constexpr std::uint64_t bytes_to_recognise = std::uint64_t{4} << 20;

/// Throws Refused for what is no solver's log, past a limit, and if the selection matches nothing.
Log read_log(Source source, const Selection& selection = {}, bool keeps_step_equations = false);

}  // namespace foamscope::analysis::logs
