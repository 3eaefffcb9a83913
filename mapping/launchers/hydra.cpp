// `-bind-to user:` is one list for all hosts, but each line of a host file may have its own.
// A host that comes twice in that file counts as two, so each stands once, and -rankmap says
// which rank goes to which.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "mapping/launchers/launchers.h"
#include "mapping/launchers/shell.h"

namespace foamscope::mapping {
namespace {

std::string hydra_line(const Job& job, const std::vector<std::uint32_t>& ranks, bool binds) {
    constexpr std::size_t longest_line = 16 * 1024 - 2;
    const auto& name = job.host_name(job.slot_of(ranks[0]).host);
    auto line = fmt::format("{}:{}", name, ranks.size());
    for (std::size_t index = 0; binds && index < ranks.size(); ++index) {
        line += index == 0 ? " binding=user:" : ",";
        line += joined_numbers(job.slot_of(ranks[index]).cpus, '+');
    }
    if (line.size() > longest_line) {
        throw std::runtime_error("the bindings of " + name +
                                 " do not fit in a line of Hydra's host file; use --renumber");
    }
    return line + "\n";
}

void add_rankmap(const Job& job, const std::string& rankmap, Launch& launch) {
    constexpr std::size_t longest_shown = 64;
    constexpr std::size_t longest_argument = 128 * 1024 - 1;  // Linux's.
    if (rankmap.size() > longest_argument) {
        throw std::runtime_error("the ranks are too many for Hydra's -rankmap; use --renumber");
    }
    if (rankmap.size() <= longest_shown) {
        launch.command += " -rankmap " + rankmap;
    } else {
        launch.files.push_back({job.file + ".rankmap", rankmap + "\n"});
        launch.command += " -rankmap \"$(cat " + shell_word(launch.files.back().path) + ")\"";
    }
    launch.notes.emplace_back(
        "-rankmap needs the Hydra of MPICH 4.1 or later. With another, use --renumber.");
}

}  // namespace

Launch launch_hydra(const Job& job) {
    const bool binds = job.knows_cpus();
    std::string text;
    std::vector<std::uint32_t> lines(job.ranks());
    std::uint32_t line = 0;
    for (const auto& ranks : job.ranks_by_host()) {
        text += hydra_line(job, ranks, binds);
        for (const auto rank : ranks) {
            lines[rank] = line;
        }
        ++line;
    }
    Launch launch{{{job.file, text}},
                  fmt::format("mpirun -n {} -f {}", job.ranks(), shell_word(job.file)),
                  {}};
    if (!std::ranges::is_sorted(lines)) {
        add_rankmap(job, joined_numbers(lines, ','), launch);
    }
    if (!binds) {
        launch.command += " -bind-to core";
    }
    return launch;
}

}  // namespace foamscope::mapping
