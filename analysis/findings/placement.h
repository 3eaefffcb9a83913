// Where the ranks ran, and the launcher's words for putting them elsewhere.
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/profile.h"

namespace foamscope::analysis::rules {

using CpuRanges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// From "0-3,8". Empty if the list is anything else.
CpuRanges parse_cpus(std::string_view list);

/// What is unknown is 0.
struct HostUse {
    std::string name;
    std::vector<std::uint32_t> ranks;
    std::uint64_t cores = 0;
    std::uint64_t threads = 0;
    std::uint64_t memory_nodes = 0;
    std::uint64_t allowed = 0;  ///< The CPUs that any of the ranks may use.
    /// Ranks that have the same CPUs as others, and fewer of them than they are together.
    std::vector<std::uint32_t> crowded;
    std::vector<std::uint32_t> unbound;  ///< Ranks that may use every core of the job's.
};

std::vector<HostUse> hosts_of(const Profile& profile);

/// The time for which a rank was ready to run, and the system ran something else.
double preempted_time(const Usage& usage);

/// The ranks that lost over a tenth of their time in that way, and over half as much as the worst.
std::vector<std::uint32_t> starved_ranks(const Profile& profile);

/// "mpirun -n 4".
std::string launcher(const Profile& profile, std::uint64_t ranks);

/// The command that starts the run's program on `ranks` ranks, with these flags of the launcher.
Change launch(const Profile& profile, std::uint64_t ranks, std::string_view flags);

/// The flags that give each rank a core of its own, neighbours side by side.
std::string_view binding_flags(const Profile& profile);

/// The flags that insist on shared memory within a host, or on the fast fabric between hosts.
std::string_view transport_flags(const Profile& profile, bool is_one_host);

}  // namespace foamscope::analysis::rules
