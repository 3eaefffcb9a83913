#include "analysis/counters.h"

namespace foamscope::analysis {

CounterSummary counters_of(const Profile&) { return {}; }

}  // namespace foamscope::analysis
