#include "tune/candidates.h"

#include <algorithm>

namespace foamscope::tune {

double Situation::found(std::string_view id) const {
    double gain_s = 0;
    for (const auto& finding : diagnosis.findings.found) {
        gain_s += finding.id == id ? finding.gain_s : 0;
    }
    return std::min(gain_s / diagnosis.overview.wall_s.value_or(1), 1.0);
}

Candidates candidates_for(const Situation& now) {
    Candidates all;
    add_solver_candidates(now, all);
    add_mesh_candidates(now, all);
    add_run_candidates(now, all);
    return all;
}

}  // namespace foamscope::tune
