#include "analysis/diagnosis.h"

namespace foamscope::analysis {

Diagnosis diagnose(Profile profile, const WaitLimits& limits, const Progress& progress,
                   const Calibration* machine) {
    Diagnosis diagnosis;
    diagnosis.profile = std::move(profile);
    diagnosis.overview = overview_of(diagnosis.profile);
    diagnosis.waits = analyse_waits(diagnosis.profile, diagnosis.overview, limits, progress);
    diagnosis.counters = counters_of(diagnosis.profile);
    diagnosis.findings = find_all(diagnosis, machine);
    return diagnosis;
}

}  // namespace foamscope::analysis
