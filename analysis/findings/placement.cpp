#include "analysis/findings/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "analysis/findings/numbers.h"
#include "analysis/findings/phrases.h"

namespace foamscope::analysis::rules {
namespace {

std::uint64_t count_cpus(CpuRanges ranges) {
    std::ranges::sort(ranges);
    std::uint64_t cpus = 0;
    std::uint64_t next = 0;
    for (const auto& [first, last] : ranges) {
        const auto end = std::max(std::uint64_t{last} + 1, next);
        cpus += end - std::max(std::uint64_t{first}, next);
        next = end;
    }
    return cpus;
}

void describe(const format::Entries& facts, HostUse& host) {
    host.cores = number_fact(facts, "cores").value_or(0);
    host.threads = number_fact(facts, "threads").value_or(0);
    const auto topology = text_of(facts, "topology_xml");
    constexpr std::string_view node = "<object type=\"NUMANode\"";
    for (auto at = topology.find(node); at != std::string::npos; at = topology.find(node, at + 1)) {
        ++host.memory_nodes;
    }
}

void judge_binding(const Profile& profile, HostUse& host) {
    std::map<std::string, std::vector<std::uint32_t>> ranks_by_cpus;
    for (const auto number : host.ranks) {
        ranks_by_cpus[text_of(profile.ranks.at(number).facts, "cpus")].push_back(number);
    }
    CpuRanges all;
    for (const auto& [list, ranks] : ranks_by_cpus) {
        const auto ranges = parse_cpus(list);
        all.insert(all.end(), ranges.begin(), ranges.end());
    }
    host.allowed = count_cpus(all);
    // A batch system may give the job part of a host. It takes all the job's ranks to tell.
    const bool knows_job = profile.ranks.size() == profile.rank_count && host.ranks.size() > 1;
    for (const auto& [list, ranks] : ranks_by_cpus) {
        const auto cpus = count_cpus(parse_cpus(list));
        const bool spans_cores = ratio(cpus, 1) > std::max(ratio(host.threads, host.cores), 1.0);
        if (cpus > 0 && ranks.size() > cpus) {
            host.crowded.insert(host.crowded.end(), ranks.begin(), ranks.end());
        } else if (spans_cores && cpus == (knows_job ? host.allowed : host.threads)) {
            host.unbound.insert(host.unbound.end(), ranks.begin(), ranks.end());
        }
    }
}

enum class Launcher : std::uint8_t { open_mpi, hydra, intel, slurm };

Launcher launcher_of(const Profile& profile) {
    const auto mpi = text_of(profile.run, "mpi");
    if (contains(mpi, "CRAY")) {
        return Launcher::slurm;
    }
    if (contains(mpi, "Intel")) {
        return Launcher::intel;
    }
    return contains(mpi, "MPICH") || contains(mpi, "MVAPICH") ? Launcher::hydra
                                                              : Launcher::open_mpi;
}

}  // namespace

CpuRanges parse_cpus(std::string_view list) {
    CpuRanges ranges;
    const char* end = list.data() + list.size();
    for (const char* at = list.data(); at != end;) {
        auto& [first, last] = ranges.emplace_back();
        auto read = std::from_chars(at, end, first);
        last = first;
        if (read.ec == std::errc() && read.ptr != end && *read.ptr == '-') {
            read = std::from_chars(read.ptr + 1, end, last);
        }
        if (read.ec != std::errc() || last < first || (read.ptr != end && *read.ptr != ',')) {
            return {};
        }
        at = read.ptr == end ? end : read.ptr + 1;
    }
    return ranges;
}

std::vector<HostUse> hosts_of(const Profile& profile) {
    std::map<std::string, std::vector<std::uint32_t>> ranks_by_host;
    for (const auto& [number, rank] : profile.ranks) {
        if (const auto name = fact(rank.facts, "host")) {
            ranks_by_host[*name].push_back(number);
        }
    }
    std::vector<HostUse> hosts;
    for (auto& [name, ranks] : ranks_by_host) {
        auto& host = hosts.emplace_back();
        host.name = name;
        host.ranks = std::move(ranks);
        if (const auto facts = profile.hosts.find(name); facts != profile.hosts.end()) {
            describe(facts->second, host);
        }
        judge_binding(profile, host);
    }
    return hosts;
}

double preempted_time(const Usage& usage) {
    if (!usage.cpu_s) {
        return 0;
    }
    // A rank that sleeps or waits for a disk is off its core too, but gives it up itself.
    constexpr double longest_turn_s = 0.02;
    const auto forced = usage.involuntary_switches.value_or(0);
    const double off_s = usage.wall_s - *usage.cpu_s;
    const double asleep_s = usage.voluntary_switches > 0U ? usage.time.io_s : 0;
    return std::clamp(off_s - asleep_s, 0.0, longest_turn_s * static_cast<double>(forced));
}

std::vector<std::uint32_t> starved_ranks(const Profile& profile) {
    const auto lost = [](const auto& rank) {
        return ratio(preempted_time(rank.second.usage), rank.second.usage.wall_s);
    };
    const double least = std::max(0.1, spread_of(profile.ranks, lost).most / 2);
    std::vector<std::uint32_t> starved;
    for (const auto& rank : profile.ranks) {
        if (lost(rank) > least) {
            starved.push_back(rank.first);
        }
    }
    return starved;
}

std::string launcher(const Profile& profile, std::uint64_t ranks) {
    return fmt::format("{} -n {}", launcher_of(profile) == Launcher::slurm ? "srun" : "mpirun",
                       ranks);
}

Change launch(const Profile& profile, std::uint64_t ranks, std::string_view flags) {
    const auto program = shell_word(fact(profile.run, "program").value_or("PROGRAM"));
    const bool is_solver =
        fact(profile.run, "monitor") != "preload" || profile.run.contains("openfoam");
    if (ranks == 1 && is_solver) {
        return {"launcher", program};
    }
    return {"launcher",
            fmt::format("{}{}{} {} {}", launcher(profile, ranks), flags.empty() ? "" : " ", flags,
                        program, is_solver ? "-parallel" : "...")};
}

std::string_view binding_flags(const Profile& profile) {
    constexpr std::array<std::string_view, 4> flags{"--map-by core --bind-to core", "-bind-to core",
                                                    "-genv I_MPI_PIN 1 -genv I_MPI_PIN_DOMAIN core",
                                                    "--cpu-bind=cores"};
    return flags[static_cast<std::size_t>(launcher_of(profile))];
}

std::string_view transport_flags(const Profile& profile, bool is_one_host) {
    constexpr std::array<std::string_view, 4> within{
        "--mca pml ob1 --mca btl self,vader", "-genv MPIR_CVAR_NOLOCAL 0",
        "-genv I_MPI_FABRICS shm", "--export=ALL,MPIR_CVAR_NOLOCAL=0"};
    constexpr std::array<std::string_view, 4> between{
        "--mca pml ucx -x UCX_TLS=^tcp", "-genv UCX_TLS ^tcp -genv FI_PROVIDER ^tcp,sockets",
        "-genv FI_PROVIDER ^tcp,sockets", "--export=ALL,FI_PROVIDER=^tcp"};
    return (is_one_host ? within : between)[static_cast<std::size_t>(launcher_of(profile))];
}

}  // namespace foamscope::analysis::rules
