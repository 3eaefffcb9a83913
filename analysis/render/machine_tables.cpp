#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/render/scope_waits.h"
#include "analysis/render/tables.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

constexpr std::size_t ranks_at_each_end = 4;

struct Host {
    std::string name;
    std::vector<const Rank*> ranks;
    Times mean;
};

// The busiest first.
std::vector<Host> hosts_of(const Profile& profile) {
    std::map<std::string, std::vector<const Rank*>> by_name;
    for (const auto& [number, rank] : profile.ranks) {
        by_name[fact(rank.facts, "host").value_or(unknown)].push_back(&rank);
    }
    std::vector<Host> hosts;
    for (const auto& [name, ranks] : by_name) {
        auto& host = hosts.emplace_back(Host{name, ranks, {}});
        for (const auto* rank : ranks) {
            host.mean += rank->usage.time / static_cast<double>(ranks.size());
        }
    }
    std::stable_sort(hosts.begin(), hosts.end(), [](const auto& a, const auto& b) {
        return a.mean.compute_s + a.mean.io_s > b.mean.compute_s + b.mean.io_s;
    });
    return hosts;
}

std::string binding_of(const Host& host) {
    std::set<std::string> sets;
    for (const auto* rank : host.ranks) {
        const auto cpus = fact(rank->facts, "cpus");
        if (!cpus) {
            return unknown;
        }
        sets.insert(*cpus);
    }
    if (sets.size() == 1) {
        return (host.ranks.size() == 1 ? "CPUs " : "all share CPUs ") + *sets.begin();
    }
    return sets.size() == host.ranks.size() ? "own CPUs for each rank"
                                            : "ranks share " + counted(sets.size(), "CPU set");
}

// For each second of each of the host's ranks that has the figure.
template <typename T>
std::optional<double> rate_of(const Host& host, std::optional<T> Usage::*figure) {
    double sum = 0;
    double wall_s = 0;
    for (const auto* rank : host.ranks) {
        if (const auto& value = rank->usage.*figure) {
            sum += static_cast<double>(*value);
            wall_s += rank->usage.wall_s;
        }
    }
    return wall_s > 0 ? std::optional(sum / wall_s) : std::nullopt;
}

// Each host's share of all the waiting that was caused. With one host there is nothing to tell.
std::map<std::string, std::string> blame_by_host(const Report& report) {
    std::map<std::string, double> caused_s;
    for (const auto& [number, rank] : report.profile.ranks) {
        if (report.waits && report.waits->ranks.contains(number)) {
            caused_s[fact(rank.facts, "host").value_or(unknown)] +=
                report.waits->ranks.at(number).caused_s;
        }
    }
    std::map<std::string, std::string> shares;
    if (report.waits && caused_s.size() > 1) {
        for (const auto& [host, seconds] : caused_s) {
            shares[host] = percent(seconds, all_waiting_s(*report.waits));
        }
    }
    return shares;
}

void add_scheduling(Report& report, std::vector<Host> hosts) {
    std::stable_sort(hosts.begin(), hosts.end(), [](const Host& a, const Host& b) {
        return rate_of(a, &Usage::cpu_s).value_or(1) < rate_of(b, &Usage::cpu_s).value_or(1);
    });
    Table table{"llrrrr", {"Host", "Binding", "On a CPU", "Preempted", "Yielded", "Migrated"}};
    for (const auto& host : hosts) {
        const auto events = [&](auto figure) {
            const auto rate = rate_of(host, figure);
            return rate ? fmt::format("{:.1f}/s", *rate) : unknown;
        };
        const auto on_cpu = rate_of(host, &Usage::cpu_s);
        table.rows.push_back({host.name, binding_of(host), on_cpu ? percent(*on_cpu, 1) : unknown,
                              events(&Usage::involuntary_switches),
                              events(&Usage::voluntary_switches), events(&Usage::cpu_migrations)});
    }
    report.table(hosts.size() > 1
                     ? "Binding and scheduling (mean over ranks; the most disturbed first)"
                     : "Binding and scheduling (mean over ranks)",
                 std::move(table), 3);
    if (!report.diagnosis.counters.involuntary_switches) {
        report.say("The scheduler's counts are not available.", Tone::faint);
    }
}

void add_rank_sizes(Report& report) {
    Table table{
        "rrrrrrrr",
        {"Rank", "Faces", "Parcels", "Memory", "Written", "Start-up", "Preempted", "Migrated"}};
    for (const auto& [number, rank] : report.profile.ranks) {
        const auto& usage = rank.usage;
        table.rows.push_back({std::to_string(number), count(usage.processor_faces),
                              count(usage.parcels), byte_size(usage.resident_bytes),
                              byte_size(usage.written_bytes), duration(rank.startup_s),
                              count(usage.involuntary_switches), count(usage.cpu_migrations)});
    }
    report.table("Sizes and counts by rank (faces are those on processor patches)",
                 std::move(table));
}

}  // namespace

void add_hosts(Report& report) {
    const auto hosts = hosts_of(report.profile);
    Table table{"lrrrrrrrll",
                {"Host", "Ranks", "Cores", "Threads", "Compute", "MPI", "I/O", "Blame", "Processor",
                 "Kernel"}};
    const format::Entries no_facts;
    const auto blame = blame_by_host(report);
    for (const auto& [name, ranks, mean] : hosts) {
        const auto found = report.profile.hosts.find(name);
        const auto& facts = found == report.profile.hosts.end() ? no_facts : found->second;
        table.rows.push_back({name, count(ranks.size()), count(number_fact(facts, "cores")),
                              count(number_fact(facts, "threads")), duration(mean.compute_s),
                              duration(mean.mpi_s), duration(mean.io_s),
                              blame.contains(name) ? blame.at(name) : unknown,
                              fact(facts, "cpu_model").value_or(unknown),
                              report.full ? fact(facts, "kernel").value_or(unknown) : unknown});
    }
    report.table(hosts.size() > 1 ? "By host (mean over its ranks; the busiest first)"
                                  : "By host (mean over its ranks)",
                 std::move(table), 5);
    if (!blame.empty()) {
        report.say(report.traced("Blame is the share of all waiting that its ranks caused") + ".",
                   Tone::faint);
    }
    add_scheduling(report, hosts);
}

void add_ranks(Report& report) {
    const auto& ranks = report.profile.ranks;
    std::vector<std::uint32_t> shown;
    shown.reserve(ranks.size());
    for (const auto& [number, rank] : ranks) {
        shown.push_back(number);
    }
    std::string title = "By rank";
    if (!report.full && shown.size() > 2 * ranks_at_each_end) {
        std::stable_sort(shown.begin(), shown.end(), [&](std::uint32_t a, std::uint32_t b) {
            return ranks.at(a).usage.time.mpi_s < ranks.at(b).usage.time.mpi_s;
        });
        shown.erase(shown.begin() + ranks_at_each_end, shown.end() - ranks_at_each_end);
        title += fmt::format(" (the {0} busiest and the {0} idlest; --full lists all)",
                             ranks_at_each_end);
    }
    Table table{"rllrrrrrr",
                {"Rank", "Host", "CPUs", "Cells", "Compute", "MPI", "Waiting", "I/O", "Memory"}};
    for (const auto number : shown) {
        const auto& facts = ranks.at(number).facts;
        const auto& usage = ranks.at(number).usage;
        const auto& waits = report.waits;
        table.rows.push_back({std::to_string(number), fact(facts, "host").value_or(unknown),
                              fact(facts, "cpus").value_or(unknown), count(usage.cells),
                              duration(usage.time.compute_s), duration(usage.time.mpi_s),
                              report.is_parallel() && waits && waits->ranks.contains(number)
                                  ? duration(waits->ranks.at(number).wait_s)
                                  : unknown,
                              duration(usage.time.io_s),
                              report.full ? unknown : byte_size(usage.resident_bytes)});
    }
    report.table(title, std::move(table));
    if (report.full) {
        add_rank_sizes(report);
    }
}

}  // namespace foamscope::analysis::render
