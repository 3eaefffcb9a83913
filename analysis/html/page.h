#pragma once

#include <string_view>

namespace foamscope::analysis::html {

/// page/page.html with its style and scripts; empty if Chart.js was missing from the build.
std::string_view page_template();

}  // namespace foamscope::analysis::html
