// Hydra deals ranks to the lines of a host file in order. `-bind-to user:` is one list for all
// hosts, but each line may have its own.
//
// -rankmap would let each host stand once, but up to MPICH 4.3.2 the processes are numbered as if
// it were not given, and MPI_Init then fails.
#include <fmt/core.h>

#include <stdexcept>

#include "mapping/launchers/launchers.h"
#include "mapping/launchers/shell.h"

namespace foamscope::mapping {
namespace {

std::string hydra_line(const Job& job, std::uint32_t first, std::uint32_t end, bool binds) {
    constexpr std::size_t longest_line = 16 * 1024 - 2;
    const auto& name = job.host_name(job.slot_of(first).host);
    auto line = fmt::format("{}:{}", name, end - first);
    for (auto rank = first; binds && rank < end; ++rank) {
        line += rank == first ? " binding=user:" : ",";
        line += joined_numbers(job.slot_of(rank).cpus, '+');
    }
    if (line.size() > longest_line) {
        throw std::runtime_error("the bindings of " + name +
                                 " do not fit in a line of Hydra's host file; use --renumber");
    }
    return line + "\n";
}

}  // namespace

Launch launch_hydra(const Job& job) {
    const bool binds = job.knows_cpus();
    std::string text;
    std::size_t lines = 0;
    for (std::uint32_t first = 0, end = 1; first < job.ranks(); ++end) {
        if (end == job.ranks() || job.slot_of(end).host != job.slot_of(first).host) {
            text += hydra_line(job, first, end, binds);
            first = end;
            ++lines;
        }
    }
    Launch launch{{{job.file, text}},
                  fmt::format("mpirun -n {} -f {}", job.ranks(), shell_word(job.file)),
                  {}};
    // -bind-to would start again from the first core on each of a host's lines.
    if (!binds) {
        launch.notes.emplace_back("The ranks are not bound to cores; for that, give --hwloc.");
    }
    if (lines > job.ranks_by_host().size()) {
        launch.notes.emplace_back(
            "MPICH takes each line of this file for a host of its own, so ranks on two lines of "
            "one host lose its shared memory. That may cost what the placement saves: prefer "
            "--renumber.");
    }
    return launch;
}

}  // namespace foamscope::mapping
