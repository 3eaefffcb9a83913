#pragma once

#include <string>

#include "analysis/profile.h"

namespace foamscope::analysis {

/// The report for a terminal. `full` lists every rank, and adds the tables of text_details.h.
std::string render_text(const Profile& profile, bool full);

}  // namespace foamscope::analysis
