// Where this rank's part of each mesh lies.
#pragma once

#include "Time.H"
#include "format/facts.h"

namespace Foam::foamScopeMonitor {

//- Adds a `subdomain` section for each region. It reads the points once, and does not communicate.
void describeSubdomains(const Time& runTime, foamscope::format::Facts& facts);

}  // namespace Foam::foamScopeMonitor
