#include "analysis/diagnosis.h"

#include "analysis/calibrated_diagnosis.h"

namespace foamscope::analysis {

Diagnosis diagnose(Profile profile, const WaitLimits& limits, const Progress& progress) {
    return diagnose_on(nullptr, std::move(profile), limits, progress);
}

Diagnosis diagnose_on(const Calibration* machine, Profile profile, const WaitLimits& limits,
                      const Progress& progress) {
    Diagnosis diagnosis;
    diagnosis.profile = std::move(profile);
    diagnosis.overview = overview_of(diagnosis.profile);
    diagnosis.waits = analyse_waits(diagnosis.profile, diagnosis.overview, limits, progress);
    diagnosis.counters = counters_of(diagnosis.profile);
    diagnosis.findings = find_all_on(machine, diagnosis);
    return diagnosis;
}

}  // namespace foamscope::analysis
