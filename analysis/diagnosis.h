// All that is known of a run: the one input of every report.
#pragma once

#include <optional>

#include "analysis/counters.h"
#include "analysis/findings/finding.h"
#include "analysis/metrics.h"
#include "analysis/profile.h"
#include "analysis/trace/waits.h"

namespace foamscope::analysis {

struct Diagnosis {
    Profile profile;
    Overview overview;
    std::optional<Waits> waits;
    CounterSummary counters;
    Findings findings;
};

/// Reads the traces from the profile's files, and applies the rules.
Diagnosis diagnose(Profile profile, const WaitLimits& limits = {}, const Progress& progress = {},
                   const Calibration* machine = nullptr);

}  // namespace foamscope::analysis
