#pragma once

#include <string>

#include "analysis/profile.h"

namespace foamscope::analysis {

/// The report as docs/report.md specifies it. Bytes that are not UTF-8 become U+FFFD.
std::string render_json(const Profile& profile);

}  // namespace foamscope::analysis
