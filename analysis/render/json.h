#pragma once

#include <string>

#include "analysis/diagnosis.h"

namespace foamscope::analysis {

/// The report as docs/report.md specifies it. Bytes that are not UTF-8 become U+FFFD.
std::string render_json(const Diagnosis& diagnosis);

}  // namespace foamscope::analysis
