// What is read from the case, never written: its settings, and the size of its meshes.
#pragma once

#include <vector>

#include "Time.H"
#include "format/facts.h"
#include "format/records_builder.h"

namespace Foam::foamScopeMonitor {

//- The `run` section, and those of the case's settings.
//  For the master alone: it does not communicate.
foamscope::format::Facts describeCase(const Time& runTime);

//- The time, and this rank's cells, faces, face span and parcels, over all regions
std::vector<foamscope::format::Cell> gauges(const Time& runTime);

}  // namespace Foam::foamScopeMonitor
