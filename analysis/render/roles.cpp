#include "analysis/render/roles.h"

namespace foamscope::analysis {

document::Document report_for(Role, const Diagnosis&, bool) { return {}; }

}  // namespace foamscope::analysis
