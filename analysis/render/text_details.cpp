#include "analysis/render/text_details.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/metrics.h"
#include "analysis/render/table.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis {

std::string scope_table(const Profile& profile, double whole_s) {
    Table table("By scope (mean over ranks; each includes those below it)", "llrrrrr",
                {"Scope", "Kind", "Time", "Share", "Own", "MPI", "I/O"});
    for (const auto& row : scope_tree_of(profile)) {
        table.add({std::string(2 * row.depth, ' ') + row.name,
                   row.depth == 0 ? "" : std::string(name_of(row.kind)),
                   duration(row.time.total_s()), percent(row.time.total_s(), whole_s),
                   duration(row.self.total_s()), duration(row.time.mpi_s),
                   duration(row.time.io_s)});
    }
    return table.render();
}

std::string size_table(const Profile& profile) {
    Table table("By message size (sum over ranks)", "lrr", {"Call", "Bytes", "Messages"});
    for (auto [name, sums] : calls_of(profile)) {
        for (std::size_t bucket = 0; bucket < sums.sizes.size(); ++bucket) {
            if (sums.sizes[bucket] > 0) {
                const auto [least, most] = bytes_of_bucket(bucket);
                const auto upper = !most ? " or more" : *most > least ? " to " + count(most) : "";
                table.add(
                    {std::exchange(name, {}), count(least) + upper, count(sums.sizes[bucket])});
            }
        }
    }
    return table.render();
}

std::string peer_table(const Profile& profile) {
    Table table("By peer (point-to-point sends)", "rrrr", {"From", "To", "Messages", "Bytes"});
    for (const auto& [number, rank] : profile.ranks) {
        for (const auto& [peer, sent] : rank.peers) {
            table.add({std::to_string(number_fact(rank.facts, "world_rank").value_or(number)),
                       std::to_string(peer), count(sent.messages), byte_size(sent.bytes)});
        }
    }
    return table.render();
}

std::string setup_tables(const Profile& profile) {
    Table run("Set-up", "ll", {});
    for (const auto& [title, key] :
         {std::pair("OpenFOAM", "openfoam"), std::pair("MPI", "mpi"),
          std::pair("foamscope", "foamscope"), std::pair("Start time", "start_time"),
          std::pair("Decomposition", "decomposition")}) {
        if (const auto value = fact(profile.run, key)) {
            run.add({title, *value});
        }
    }
    Table hosts("Hosts", "llrrl", {"Host", "Processor", "Cores", "Threads", "Kernel"});
    for (const auto& [name, facts] : profile.hosts) {
        hosts.add({name, fact(facts, "cpu_model").value_or("-"), count(number_fact(facts, "cores")),
                   count(number_fact(facts, "threads")), fact(facts, "kernel").value_or("-")});
    }
    Table solvers("Linear-solver settings at the start", "lll", {"Fields", "Keyword", "Value"});
    for (const auto& solver : profile.solvers) {
        const auto region = fact(solver, "region").value_or("");
        auto fields = fact(solver, "fields").value_or("") + (region.empty() ? "" : " in " + region);
        for (const auto& [keyword, value] : settings_of(solver)) {
            solvers.add({std::exchange(fields, {}), keyword, value});
        }
    }
    return run.render() + hosts.render() + solvers.render();
}

std::string step_table(const Profile& profile) {
    if (!profile.steps) {
        return {};
    }
    Table table("By step (wall time of the slowest rank; the others are means)", "rrrrrrr",
                {"Step", "Time", "Wall", "Compute", "MPI", "I/O", "Iterations"});
    for (const auto& [number, step] : *profile.steps) {
        double wall_s = 0;
        Times mean;
        for (const auto& [rank, usage] : step.ranks) {
            wall_s = std::max(wall_s, usage.wall_s);
            mean += usage.time / static_cast<double>(step.ranks.size());
        }
        std::uint64_t iterations = 0;
        for (const auto& [equation, solves] : step.equations) {
            iterations += solves.iterations;
        }
        table.add({std::to_string(step.index), fmt::format("{:.8g}", step.time), duration(wall_s),
                   duration(mean.compute_s), duration(mean.mpi_s), duration(mean.io_s),
                   count(iterations)});
    }
    return table.render();
}

}  // namespace foamscope::analysis
