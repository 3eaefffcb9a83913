// The launcher fills node after node with tasks, and MPICH_RANK_ORDER lists the rank that each of
// those tasks takes. Cray's PMI refuses any other layout of tasks.
#include <fmt/core.h>

#include <algorithm>

#include "mapping/launchers/launchers.h"
#include "mapping/launchers/shell.h"

namespace foamscope::mapping {
namespace {

using RanksByNode = std::vector<std::vector<std::uint32_t>>;

// Nodes in Slurm's order, and the ranks of each in the order of their slots.
RanksByNode in_task_order(const Job& job) {
    auto nodes = job.ranks_by_host();
    const auto& names = job.machine.hosts;
    std::ranges::sort(nodes, [&](const auto& first, const auto& second) {
        const auto one = job.slot_of(first[0]).host;
        const auto other = job.slot_of(second[0]).host;
        return names.empty() ? one < other : host_comes_before(names[one], names[other]);
    });
    for (auto& ranks : nodes) {
        std::ranges::stable_sort(ranks, {}, [&](auto rank) { return job.placement[rank]; });
    }
    return nodes;
}

void add_layout(const Job& job, const RanksByNode& nodes, Launch& launch) {
    const bool is_even = std::ranges::all_of(
        nodes, [&](const auto& ranks) { return ranks.size() == nodes[0].size(); });
    const auto srun = fmt::format(" srun --ntasks={}", job.ranks());
    const auto blocks = fmt::format(" --nodes={} --ntasks-per-node={} --distribution=block",
                                    nodes.size(), nodes[0].size());
    if (is_even && job.machine.hosts.empty()) {
        launch.command += srun + blocks;
        return;
    }
    LauncherFile hosts{job.file + ".hosts", ""};
    for (const auto& ranks : nodes) {
        for (std::size_t count = is_even ? 1 : ranks.size(); count > 0; --count) {
            hosts.text += job.host_name(job.slot_of(ranks[0]).host) + "\n";
        }
    }
    // --nodelist knows a file by its "/".
    const auto path =
        shell_word((hosts.path.find('/') == std::string::npos ? "./" : "") + hosts.path);
    launch.command += is_even ? srun + blocks + " --nodelist=" + path
                              : " SLURM_HOSTFILE=" + path + srun + " --distribution=arbitrary";
    launch.files.push_back(std::move(hosts));
}

}  // namespace

Launch launch_cray(const Job& job) {
    const auto nodes = in_task_order(job);
    std::string order;
    Placement tasks;
    for (const auto& ranks : nodes) {
        order += joined_numbers(ranks, ',') + "\n";
        for (const auto rank : ranks) {
            tasks.push_back(job.placement[rank]);
        }
    }
    Launch launch{{{job.file, order}}, "MPICH_RANK_REORDER_METHOD=3", {}};
    if (job.file != "MPICH_RANK_ORDER") {
        launch.command += " MPICH_RANK_REORDER_FILE=" + shell_word(job.file);
    }
    add_layout(job, nodes, launch);
    add_slurm_binding({job.machine, tasks, job.file}, launch);
    launch.notes.emplace_back(
        "MPICH_RANK_REORDER_DISPLAY=1 shows where each rank went. With aprun or PALS, keep the "
        "MPICH_ variables, and give each node as many tasks as its line of the file has ranks.");
    return launch;
}

}  // namespace foamscope::mapping
