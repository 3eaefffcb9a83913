// What the proposed placement would save.
#pragma once

#include "cli/map/search.h"

namespace foamscope::cli::map {

struct Verdict {
    /// For scripts: "estimated", "one-host", "already-well-placed", "negligible", "worse",
    /// "no-capture" or "other-machine".
    std::string reason;
    std::string summary;
    std::string basis = {};
    std::optional<double> time_s = {};
    std::optional<double> between_hosts_s = {};  ///< As in analysis::Saving.
    std::optional<double> run_s = {};
};

Verdict verdict_on(const Input& input, const Target& target, const Trials& trials);

}  // namespace foamscope::cli::map
