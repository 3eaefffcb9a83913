// Where a capture's ranks ran. Ranks are numbered as in traffic.h.
#pragma once

#include <string>
#include <vector>

#include "analysis/profile.h"
#include "mapping/hosts.h"

namespace foamscope::analysis {

struct Job {
    /// In the order of their first ranks, with one slot for each rank that they had. Ranks that
    /// shared a core have a slot each on it, and unbound ones are spread over their allowed cores.
    std::vector<mapping::Host> hosts;
    mapping::Machine machine;
    mapping::Placement present;
    /// If not, a slot's core is only a count, and no rank should be bound to it.
    bool knows_cores = false;
    bool is_bound = false;  ///< Each rank was held to one core.
    /// For each rank, the launcher's number for it. That differs if the solver was one of several
    /// programs in its job.
    std::vector<std::uint32_t> world_ranks;
    std::vector<std::string> notes;  ///< A sentence for each thing that had to be assumed.
};

enum class JobDetail : std::uint8_t { hosts, cores };

/// Cores are known only if the profile was loaded with Detail::topology.
/// Throws std::runtime_error, in words for a user, if the host of some rank is not in the capture,
/// and whenever mapping::machine_of() does.
Job job_of(const Profile& profile, const mapping::Switches& switches = {},
           JobDetail detail = JobDetail::cores);

}  // namespace foamscope::analysis
