// A diagnosis that also knows the machine.
#pragma once

#include "analysis/calibration.h"
#include "analysis/diagnosis.h"

namespace foamscope::analysis {

/// As diagnose() and find_all(), with the rules that need a machine file unless that is null.
Diagnosis diagnose_on(const Calibration* machine, Profile profile, const WaitLimits& limits = {},
                      const Progress& progress = {});
Findings find_all_on(const Calibration* machine, const Diagnosis& diagnosis);

}  // namespace foamscope::analysis
