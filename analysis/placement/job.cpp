#include "analysis/placement/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "analysis/findings/phrases.h"
#include "analysis/findings/placement.h"
#include "analysis/render/words.h"
#include "mapping/read/read.h"

namespace foamscope::analysis {
namespace {

using mapping::Core;

struct Seat {
    std::uint32_t rank = 0;
    Core core;
};

struct Seating {
    std::vector<Seat> seats;
    bool is_bound = false;
    bool is_crowded = false;
};

std::vector<rules::HostUse> hosts_by_first_rank(const Profile& profile) {
    auto hosts = rules::hosts_of(profile);
    std::size_t located = 0;
    for (const auto& host : hosts) {
        located += host.ranks.size();
    }
    if (located == 0 || located != profile.rank_count) {
        throw std::runtime_error(fmt::format("{}: it tells where only {} of {} ran", profile.path,
                                             count(located), counted(profile.rank_count, "rank")));
    }
    std::ranges::sort(hosts, {}, [](const rules::HostUse& host) { return host.ranks.front(); });
    return hosts;
}

// Indices into `cores`.
std::vector<std::size_t> listed_cores(const std::vector<Core>& cores, const std::string& list) {
    const auto ranges = rules::parse_cpus(list);
    const auto is_allowed = [&](std::uint32_t cpu) {
        return std::ranges::any_of(
            ranges, [&](const auto& range) { return range.first <= cpu && cpu <= range.second; });
    };
    std::vector<std::size_t> allowed;
    for (std::size_t core = 0; core < cores.size(); ++core) {
        if (std::ranges::any_of(cores[core].cpus, is_allowed)) {
            allowed.push_back(core);
        }
    }
    return allowed;
}

// Empty if the capture has none that can be read.
std::vector<Core> recorded_cores(const Profile& profile, const rules::HostUse& host) {
    const auto facts = profile.hosts.find(host.name);
    if (facts == profile.hosts.end()) {
        return {};
    }
    const auto xml = rules::text_of(facts->second, "topology_xml");
    try {
        // A launcher numbers the cores of the job's cgroup. But the rank that described the host
        // may have had one to itself.
        auto cores = mapping::parse_hwloc_xml(xml, host.name);
        const bool has_all = std::ranges::none_of(host.ranks, [&](std::uint32_t rank) {
            return listed_cores(cores, rules::text_of(profile.ranks.at(rank).facts, "cpus"))
                .empty();
        });
        return has_all ? cores
                       : mapping::parse_hwloc_xml(xml, host.name, mapping::Disallowed::keep);
    } catch (const std::runtime_error&) {
        return {};
    }
}

std::vector<std::size_t> allowed_cores(const std::vector<Core>& cores, const std::string& list) {
    auto allowed = listed_cores(cores, list);
    if (allowed.empty()) {
        allowed.resize(cores.size());
        std::iota(allowed.begin(), allowed.end(), 0U);
    }
    return allowed;
}

// The ranks with the least choice go first, each to the emptiest core that it may use.
Seating seat_on(const std::vector<Core>& cores, const Profile& profile,
                const std::vector<std::uint32_t>& ranks) {
    std::map<std::string, std::vector<std::uint32_t>> ranks_by_cpus;
    for (const auto rank : ranks) {
        ranks_by_cpus[rules::text_of(profile.ranks.at(rank).facts, "cpus")].push_back(rank);
    }
    std::multimap<std::size_t, std::string> lists_by_choice;
    for (const auto& group : ranks_by_cpus) {
        lists_by_choice.emplace(allowed_cores(cores, group.first).size(), group.first);
    }
    Seating seating{.seats = {}, .is_bound = lists_by_choice.rbegin()->first == 1};
    std::vector<std::size_t> taken(cores.size());
    for (const auto& [choice, list] : lists_by_choice) {
        auto allowed = allowed_cores(cores, list);
        // The system spreads unbound ranks, and a placement must not crowd them into one socket.
        if (const auto count = ranks_by_cpus[list].size();
            ranks_by_cpus.size() == 1 && count < allowed.size()) {
            for (std::size_t index = 0; index < count; ++index) {
                allowed[index] = allowed[index * allowed.size() / count];
            }
            allowed.resize(count);
        }
        for (const auto rank : ranks_by_cpus[list]) {
            const auto core = std::ranges::min(allowed, {}, [&](auto each) { return taken[each]; });
            seating.is_crowded |= ++taken[core] > cores[core].cpus.size();
            seating.seats.push_back({rank, cores[core]});
        }
    }
    std::ranges::sort(seating.seats, {},
                      [](const Seat& seat) { return std::pair(seat.core.index, seat.rank); });
    return seating;
}

Seating seat_in_order(const std::vector<std::uint32_t>& ranks) {
    Seating seating;
    for (const auto rank : ranks) {
        seating.seats.push_back({rank, {static_cast<std::uint32_t>(seating.seats.size())}});
    }
    return seating;
}

// The machine may have the hosts in another order, but keeps that of each host's slots.
mapping::Placement placement_of(const mapping::Machine& machine,
                                const std::vector<Seating>& seatings) {
    mapping::Placement placement(machine.size());
    std::vector<std::size_t> next(seatings.size());
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        const auto host = machine.slots[slot].host;
        placement.at(seatings[host].seats[next[host]++].rank) = slot;
    }
    return placement;
}

void note(Job& job, const std::vector<std::string>& hosts, std::string_view what) {
    if (!hosts.empty()) {
        job.notes.push_back(fmt::format("On {}, {}.", printable(rules::name_list(hosts)), what));
    }
}

}  // namespace

Job job_of(const Profile& profile, const mapping::Switches& switches, JobDetail detail) {
    Job job;
    std::vector<Seating> seatings;
    std::vector<std::string> unknown;
    std::vector<std::string> unbound;
    std::vector<std::string> crowded;
    for (const auto& use : hosts_by_first_rank(profile)) {
        const auto cores =
            detail == JobDetail::cores ? recorded_cores(profile, use) : std::vector<Core>{};
        const auto& seating = seatings.emplace_back(
            cores.empty() ? seat_in_order(use.ranks) : seat_on(cores, profile, use.ranks));
        auto& host = job.hosts.emplace_back(mapping::Host{use.name, {}});
        for (const auto& seat : seating.seats) {
            host.cores.push_back(seat.core);
        }
        if (!seating.is_bound) {
            (cores.empty() ? unknown : unbound).push_back(use.name);
        }
        if (seating.is_crowded) {
            crowded.push_back(use.name);
        }
    }
    job.machine = mapping::machine_of(job.hosts, switches);
    job.present = placement_of(job.machine, seatings);
    job.knows_cores = unknown.empty();
    job.is_bound = unknown.empty() && unbound.empty();
    for (const auto& [number, rank] : profile.ranks) {
        job.world_ranks.push_back(
            static_cast<std::uint32_t>(number_fact(rank.facts, "world_rank").value_or(number)));
    }
    note(job, unknown, "the layout of the cores is not known, so all are taken to be equally near");
    note(job, unbound,
         "ranks were not bound to cores, and are taken to have spread over them in order");
    note(job, crowded, "ranks shared cores, and each keeps a slot on one");
    return job;
}

}  // namespace foamscope::analysis
