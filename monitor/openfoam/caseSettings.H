// The entries of a case's dictionaries that advice refers to. Nothing here communicates, runs a
// dictionary's code or ends the run.
#pragma once

#include "Time.H"
#include "format/facts.h"

namespace Foam::foamScopeMonitor {

//- Adds the sections `control` and `function`, and each region's `mesh`, `solver` and `algorithm`
void describeSettings(const Time& runTime, foamscope::format::Facts& facts);

//- Adds `decomposition` and `processor_weights`, where they are known
void describeDecomposition(const Time& runTime, foamscope::format::Entries& run);

}  // namespace Foam::foamScopeMonitor
