#include "analysis/diagnosis.h"

namespace foamscope::analysis {

Diagnosis diagnose(Profile profile, std::uint64_t event_limit, const Progress& progress) {
    Diagnosis diagnosis;
    diagnosis.profile = std::move(profile);
    diagnosis.overview = overview_of(diagnosis.profile);
    diagnosis.waits = analyse_waits(diagnosis.profile, event_limit, progress);
    diagnosis.counters = counters_of(diagnosis.profile);
    diagnosis.findings = find_all(diagnosis);
    return diagnosis;
}

}  // namespace foamscope::analysis
