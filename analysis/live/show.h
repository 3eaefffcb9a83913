// Watches a case on standard output, until that is over.
#pragma once

#include <string>

#include "analysis/findings/finding.h"

namespace foamscope::analysis::live {

struct WatchOptions {
    std::string path = ".";
    Role role = Role::engineer;
    double interval_s = 1;
    bool json = false;
    bool once = false;
    bool follow = false;  ///< Lines go on after the run's end, as the screen always does.
};

/// Throws, with a message for the user, on a bad path, a capture that is too new or lost output.
void show(const WatchOptions& options);

}  // namespace foamscope::analysis::live
