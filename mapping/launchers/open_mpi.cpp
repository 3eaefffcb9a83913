// Both versions read the same rankfile, whose slots are hwloc's logical cores.
#include <fmt/core.h>

#include <stdexcept>

#include "mapping/launchers/launchers.h"
#include "mapping/launchers/shell.h"

namespace foamscope::mapping {
namespace {

Launch with_rankfile(const Job& job, const std::string& flags) {
    const auto& machine = job.machine;
    const bool is_relative = machine.hosts.empty() && machine.slots.back().host > 0;
    const auto host_of = [&](const Slot& slot) {
        if (is_relative) {
            return fmt::format("+n{}", slot.host);
        }
        return machine.hosts.empty() ? std::string("localhost") : job.host_name(slot.host);
    };
    std::string text;
    for (std::uint32_t rank = 0; rank < job.ranks(); ++rank) {
        const auto& slot = job.slot_of(rank);
        text += fmt::format("rank {}={} slot={}\n", rank, host_of(slot), slot.core);
    }
    Launch launch{{{job.file, text}}, fmt::format("mpirun -n {} {}", job.ranks(), flags), {}};
    if (job.shares_cores()) {
        // Open MPI goes by its count of slots, and would let two ranks spin on one core.
        launch.command += " --mca mpi_yield_when_idle 1";
    }
    if (is_relative) {
        launch.notes.emplace_back(
            "The rankfile counts hosts from +n0, which works only in a scheduler's allocation. "
            "Elsewhere, name them with --hostfile or --nodes.");
    } else if (!job.knows_cpus()) {
        launch.notes.emplace_back(
            "The rankfile takes each slot of a host for a core. If a host has fewer cores, say so "
            "with --cores or --hwloc.");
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
    auto flags = "--map-by " + shell_word("rankfile:file=" + job.file);
    // With "oversubscribe" alone, it leaves every rank unbound.
    flags += job.shares_cores() ? ":oversubscribe --bind-to core:overload-allowed" : "";
    if (job.machine.hosts.empty()) {
        return with_rankfile(job, flags);
    }
    // Unlike version 4, it does not take its hosts from the rankfile.
    LauncherFile hosts{job.file + ".hosts", ""};
    for (const auto& ranks : job.ranks_by_host()) {
        hosts.text +=
            fmt::format("{} slots={}\n", job.host_name(job.slot_of(ranks[0]).host), ranks.size());
    }
    auto launch = with_rankfile(job, "--hostfile " + shell_word(hosts.path) + " " + flags);
    launch.files.push_back(std::move(hosts));
    return launch;
}

}  // namespace foamscope::mapping
