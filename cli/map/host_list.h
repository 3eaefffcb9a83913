// Which hosts there are, and the cores of each, from the flags and the capture.
#pragma once

#include "cli/map/input.h"
#include "cli/map/recorded.h"

namespace foamscope::cli::map {

struct ListedHost {
    std::string name;  ///< Empty in a machine that is only a shape.
    std::optional<std::uint32_t> slots = {};
    std::optional<std::uint32_t> core_count = {};
    /// From hwloc or the capture; empty if neither knows.
    std::vector<mapping::Core> cores = {};

    /// Nothing if no flag, file or capture tells.
    [[nodiscard]] std::optional<std::uint32_t> size() const;
    /// One for each of `count` slots. If there are fewer cores, slots share them.
    [[nodiscard]] std::vector<mapping::Core> cores_for(std::uint32_t count) const;
};

using HostList = std::vector<ListedHost>;

/// The hosts that have names, in order. Empty if nothing names any.
HostList named_hosts(const MachineOptions& options, const RecordedHosts& recorded,
                     const mapping::Switches& switches);

/// As many unnamed hosts as --hwloc or --cores imply for this many ranks.
HostList implied_hosts(const MachineOptions& options, std::uint32_t ranks);

/// Applies --cores and --hwloc, and then what the capture knows. Without `keeps_job_slots`, a
/// host of the capture has all of its cores.
void add_cores(HostList& hosts, const MachineOptions& options, const RecordedHosts& recorded,
               bool keeps_job_slots);

}  // namespace foamscope::cli::map
