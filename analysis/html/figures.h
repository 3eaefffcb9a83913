// The frames that the page's scripts draw the charts in.
#pragma once

#include <string>

#include "analysis/html/charts.h"

namespace foamscope::analysis::html {

/// The charts that `role` wants, each with its title and a sentence on how to read it or, if its
/// data was not measured, on why it is missing.
std::string figures_for(Role role, const Charts& charts, const Diagnosis& diagnosis);

}  // namespace foamscope::analysis::html
