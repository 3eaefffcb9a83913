#pragma once

#include <string>

#include "analysis/diagnosis.h"

namespace foamscope::analysis {

/// One self-contained page with a tab for each role, which opens on that of `role`.
/// `full` is report_for's. Throws std::runtime_error if the program was built without its chart
/// library.
std::string render_html(const Diagnosis& diagnosis, Role role, bool full = false);

}  // namespace foamscope::analysis
