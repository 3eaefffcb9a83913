// Tolerances below round-off.
#pragma once

#include "analysis/findings/solver_use.h"

namespace foamscope::analysis::rules {

/// If an entry of `use` has such a tolerance, fills in all of `finding` but its evidence, and
/// returns true. `time_s` is the time of the solves that went so far.
bool advise_sensible_tolerance(const SolverUse& use, double time_s, Finding& finding);

}  // namespace foamscope::analysis::rules
