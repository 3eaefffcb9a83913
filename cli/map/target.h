// The machine to place the ranks on, and where they are on it now.
#pragma once

#include "analysis/placement/job.h"
#include "cli/map/input.h"

namespace foamscope::cli::map {

struct Target {
    /// Its slots have hosts and cores, even if the hosts have no names.
    mapping::Machine machine;
    mapping::Placement present;
    /// The capture's job, moved onto this machine. If there is none, `present` is linear.
    std::optional<analysis::Job> job;
    std::vector<std::string> sources;  ///< Files and flags, or "the capture".

    [[nodiscard]] std::size_t hosts_in(const mapping::Placement& placement) const;
    [[nodiscard]] std::size_t host_count() const;
};

Target read_target(const MachineOptions& options, const Input& input, Notes& notes);

}  // namespace foamscope::cli::map
