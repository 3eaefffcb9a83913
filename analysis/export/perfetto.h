// The traces in Chrome's trace event format, which Perfetto opens.
#pragma once

#include <iosfwd>

#include "analysis/profile.h"
#include "analysis/progress.h"

namespace foamscope::analysis {

/// Writes as it reads. Throws, and adds to the profile's problems, as export_episodes() does.
void write_perfetto(Profile& profile, std::ostream& out, const Progress& progress);

}  // namespace foamscope::analysis
