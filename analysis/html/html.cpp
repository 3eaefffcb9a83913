#include "analysis/html/html.h"

namespace foamscope::analysis {

std::string render_html(const Diagnosis&, Role) { return {}; }

}  // namespace foamscope::analysis
