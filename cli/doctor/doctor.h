// Tries an installation and its surroundings, and says how to mend what fails.
#pragma once

#include <string>
#include <vector>

#include "analysis/progress.h"
#include "analysis/render/document.h"

namespace foamscope::doctor {

struct Options {
    std::vector<std::string> checks;  ///< Of check_names(); empty for all.
    std::string launcher;             ///< As typed; empty for the one that is found.
    bool launches = true;
    double timeout_s = 0;  ///< For a launch.
    std::string scratch;   ///< Empty for the system's temporary folder.
};

struct Report {
    analysis::document::Document document;
    std::string json;
    bool has_problem = false;
};

/// In the order in which they run.
std::vector<std::string> check_names();

/// Runs the checks, and those that they build on. Throws std::runtime_error for a bad option, and
/// tune::Interrupted.
Report examine(const Options& options, const analysis::Progress& progress);

}  // namespace foamscope::doctor
