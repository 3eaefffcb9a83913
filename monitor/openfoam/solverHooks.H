// Hooks that put a measuring proxy around each linear solver. OpenFOAM's own record of residuals
// won't do: it has no times, and is cleared in each sub-cycle.
#pragma once

#include <vector>

#include "comm/intercept/rebinder.h"

namespace Foam::foamScopeMonitor {

std::vector<foamscope::intercept::Hook> solverHooks();

}  // namespace Foam::foamScopeMonitor
