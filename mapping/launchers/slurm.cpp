// SLURM_HOSTFILE gives each task its node. --cpu-bind takes one list for all nodes, and only on
// whole ones, so a script binds each task instead.
#include <fmt/core.h>

#include <map>

#include "mapping/launchers/launchers.h"
#include "mapping/launchers/shell.h"

namespace foamscope::mapping {
namespace {

std::string binding_script(const Job& job) {
    std::map<std::vector<std::uint32_t>, std::vector<std::uint32_t>> tasks_by_cpus;
    for (std::uint32_t task = 0; task < job.ranks(); ++task) {
        tasks_by_cpus[job.slot_of(task).cpus].push_back(task);
    }
    std::string text = "# Binds a Slurm task to its core, and runs the program.\n";
    text += "case $SLURM_PROCID in\n";
    for (const auto& [cpus, tasks] : tasks_by_cpus) {
        text +=
            fmt::format("{}) cpus={} ;;\n", joined_numbers(tasks, '|'), joined_numbers(cpus, ','));
    }
    return text +
           "*) echo \"$0: no core is listed for task '$SLURM_PROCID'\" >&2; exit 2 ;;\n"
           "esac\n"
           "exec taskset -c \"$cpus\" \"$@\"\n";
}

}  // namespace

void add_slurm_binding(const Job& job, Launch& launch) {
    launch.command += job.shares_cores() ? " --overcommit" : "";
    if (!job.knows_cpus()) {
        launch.command += " --cpu-bind=cores";
        return;
    }
    launch.files.push_back({job.file + ".bind", binding_script(job)});
    launch.command += " --cpu-bind=none sh " + shell_word(launch.files.back().path);
    launch.notes.emplace_back("Run it in an allocation that has these hosts and cores.");
}

Launch launch_slurm(const Job& job) {
    std::string text;
    for (std::uint32_t rank = 0; rank < job.ranks(); ++rank) {
        text += job.host_name(job.slot_of(rank).host) + "\n";
    }
    Launch launch{{{job.file, text}},
                  fmt::format("SLURM_HOSTFILE={} srun --ntasks={} --distribution=arbitrary",
                              shell_word(job.file), job.ranks()),
                  {}};
    if (text.find('.') != std::string::npos) {
        launch.notes.emplace_back(
            "If Slurm knows the hosts without their domain, give its names with --nodes.");
    }
    add_slurm_binding(job, launch);
    return launch;
}

}  // namespace foamscope::mapping
