// Hooks that divide the motion of a cloud into tracking and parcel transfer.
#pragma once

#include <vector>

#include "comm/intercept/rebinder.h"

namespace Foam::foamScopeMonitor {

std::vector<foamscope::intercept::Hook> cloudHooks();

}  // namespace Foam::foamScopeMonitor
