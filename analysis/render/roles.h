#pragma once

#include "analysis/diagnosis.h"
#include "analysis/render/document.h"

namespace foamscope::analysis {

/// The report for one role. `full` lifts the limits on the length of its tables.
document::Document report_for(Role role, const Diagnosis& diagnosis, bool full = false);

}  // namespace foamscope::analysis
