// Both versions read the same rankfile, whose slots are hwloc's logical cores.
#include <fmt/core.h>

#include <stdexcept>

#include "mapping/launchers/launchers.h"
#include "mapping/launchers/shell.h"

namespace foamscope::mapping {
namespace {

Launch with_rankfile(const Job& job, const std::string& flags) {
    const bool is_relative = job.machine.hosts.empty();
    std::string text;
    for (std::uint32_t rank = 0; rank < job.ranks(); ++rank) {
        const auto& slot = job.slot_of(rank);
        text += fmt::format("rank {}={} slot={}\n", rank,
                            is_relative ? fmt::format("+n{}", slot.host) : job.host_name(slot.host),
                            slot.core);
    }
    Launch launch{{{job.file, text}}, fmt::format("mpirun -n {} {}", job.ranks(), flags), {}};
    if (job.shares_cores()) {
        // Open MPI goes by its count of slots, and would let two ranks spin on one core.
        launch.command += " --mca mpi_yield_when_idle 1";
    }
    if (is_relative) {
        launch.notes.emplace_back(
            "The rankfile counts the hosts of the allocation or of mpirun's --hostfile, from +n0.");
    }
    return launch;
}

}  // namespace

Launch launch_open_mpi_4(const Job& job) {
    return with_rankfile(
        job, "--rankfile " + shell_word(job.file) + (job.shares_cores() ? " --oversubscribe" : ""));
}

Launch launch_open_mpi_5(const Job& job) {
    if (job.file.find(':') != std::string::npos) {
        throw std::runtime_error("Open MPI 5 takes no \":\" in the path of a rankfile");
    }
    const auto map_by = "--map-by " + shell_word("rankfile:file=" + job.file);
    // With "oversubscribe" alone, it leaves every rank unbound.
    return with_rankfile(
        job, map_by + (job.shares_cores() ? ":oversubscribe --bind-to core:overload-allowed" : ""));
}

}  // namespace foamscope::mapping
