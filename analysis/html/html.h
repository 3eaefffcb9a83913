#pragma once

#include <string>

#include "analysis/diagnosis.h"

namespace foamscope::analysis {

/// One self-contained page with a tab for each role, which opens on that of `role`.
std::string render_html(const Diagnosis& diagnosis, Role role);

}  // namespace foamscope::analysis
