// How the rules and renderers know a run that analysis/log/ has read from a solver's log.
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/profile.h"

namespace foamscope::analysis {

inline bool is_from_log(const Profile& profile) { return fact(profile.run, "monitor") == "log"; }

/// False where a log gives no ground for an estimate. `gain_s` is then 0, and must not be shown.
inline bool has_gain(const Finding& finding) { return fact(finding.details, "gain") != "unknown"; }

}  // namespace foamscope::analysis
