#include "cli/map/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/render/words.h"
#include "cli/flag.h"
#include "cli/map/shapes.h"
#include "mapping/read/read.h"
#include "mapping/strategies/strategies.h"

namespace foamscope::cli::map {
namespace {

bool describes_hosts(const MachineOptions& options) {
    return options.hostfile || options.nodes || options.cores || !options.hwloc.empty() ||
           options.all_cores || options.has_shape();
}

// A capture that lacks a host is no obstacle if the flags give the machine.
RecordedHosts recorded_hosts(const MachineOptions& options, const Input& input,
                             const mapping::Switches& switches) {
    if (!input.run) {
        return {};
    }
    const auto& profile = input.run->profile;
    if (!describes_hosts(options)) {
        return {profile, analysis::job_of(profile, switches)};
    }
    try {
        return {profile, analysis::job_of(profile)};
    } catch (const std::runtime_error&) {
        if (options.all_cores) {
            throw;
        }
        return {};
    }
}

void fit_to_network(HostList& hosts, const Network& network) {
    if (hosts.size() > network.stations.size()) {
        throw std::runtime_error(fmt::format("the {} has room for {}, not {}", network.name,
                                             analysis::counted(network.stations.size(), "host"),
                                             hosts.size()));
    }
    if (hosts.empty()) {
        hosts.resize(network.stations.size());
    }
    for (std::size_t host = 0; host < hosts.size() && !network.slots.empty(); ++host) {
        hosts[host].slots = hosts[host].slots.value_or(network.slots[host]);
    }
}

// Hydra and PBS take a bare name for one slot. Where all are bare, ranks go round the hosts.
std::uint32_t usual_size(const HostList& hosts, std::uint32_t ranks, Notes& notes) {
    const auto unsized = static_cast<std::size_t>(
        std::ranges::count_if(hosts, [](const auto& host) { return !host.size(); }));
    if (unsized == 0 || hosts[0].name.empty()) {
        return 1;
    }
    const auto size = unsized < hosts.size() ? 1 : (ranks + unsized - 1) / unsized;
    notes.push_back(fmt::format("Nothing tells the size of {}, taken as {}{}; give --cores.",
                                analysis::counted(unsized, "host"), analysis::counted(size, "slot"),
                                unsized > 1 ? " each" : ""));
    return static_cast<std::uint32_t>(size);
}

HostList host_list(const MachineOptions& options, const Input& input, const RecordedHosts& recorded,
                   const mapping::Switches& switches, const std::optional<Network>& network) {
    auto hosts = named_hosts(options, recorded, switches);
    if (network) {
        fit_to_network(hosts, *network);
    } else if (hosts.empty()) {
        hosts = options.hierarchy ? HostList(hosts_in_hierarchy(*options.hierarchy))
                                  : implied_hosts(options, input.traffic.size());
    }
    if (hosts.empty()) {
        throw std::runtime_error(
            "without a capture, the machine must be given: --hostfile FILE, --nodes LIST, "
            "--cores N, --hwloc FILE, --hierarchy 8:8:64, --mesh, --torus or --machine-graph");
    }
    add_cores(hosts, options, recorded,
              input.is_recorded() && !options.all_cores && !options.hierarchy);
    return hosts;
}

mapping::Machine described_machine(const MachineOptions& options, const Input& input,
                                   const RecordedHosts& recorded, const mapping::Switches& switches,
                                   Notes& notes) {
    const auto network = read_network(options);
    const auto hosts = host_list(options, input, recorded, switches, network);
    auto machine =
        options.hierarchy
            ? machine_of_hierarchy(*options.hierarchy, hosts, network.has_value(), notes)
            : machine_of_hosts(hosts, usual_size(hosts, input.traffic.size(), notes), switches);
    if (!network) {
        return machine;
    }
    join_by_network(machine, *network);
    // Where nothing lies within a vertex, a distance is the length of the path and no more.
    if (!options.hierarchy &&
        std::ranges::all_of(hosts, [](const auto& host) { return host.cores.empty(); })) {
        for (auto& level : machine.levels) {
            level.distance = &level == &machine.levels.back() ? 1 : 0;
        }
    }
    return machine;
}

void set_distances(mapping::Machine& machine, const MachineOptions& options) {
    const Flag flag{"--distances", *options.distances};
    auto distances = flag.distances();
    auto& levels = machine.levels;
    if (options.hierarchy && machine.fabric && distances.size() + 1 == levels.size()) {
        distances.push_back(std::min(10 * distances.back(), mapping::max_weight));
    }
    if (distances.size() != levels.size()) {
        std::vector<std::string> names;
        names.reserve(levels.size());
        for (const auto& level : levels) {
            names.push_back(level.name);
        }
        flag.refuse(fmt::format("the machine needs {}, for {}",
                                analysis::counted(levels.size(), "distance"),
                                analysis::listed(names)));
    }
    for (std::size_t index = 0; index < levels.size(); ++index) {
        levels[index].distance = distances[index];
    }
}

// Hostfiles and schedulers often count hardware threads. To fill those first would leave cores
// idle.
mapping::Machine without_needless_sharing(const mapping::Machine& machine, std::uint32_t ranks) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> seen;
    std::vector<std::uint32_t> turns;
    turns.reserve(machine.size());
    for (const auto& slot : machine.slots) {
        turns.push_back(seen[{slot.host, slot.core}]++);
    }
    auto sorted = turns;
    std::ranges::sort(sorted);
    const auto last_turn = sorted[std::min(ranks, machine.size()) - 1];
    std::vector<std::uint32_t> kept;
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        if (turns[slot] <= last_turn) {
            kept.push_back(slot);
        }
    }
    return mapping::restricted(machine, kept);
}

std::vector<std::string> sources_of(const MachineOptions& options, bool uses_capture) {
    std::vector<std::string> sources(uses_capture ? 1 : 0, "the capture");
    const auto add = [&](const char* lead, const Typed& value) {
        if (value) {
            sources.push_back(lead + *value);
        }
    };
    add("", options.hostfile);
    add("--nodes ", options.nodes);
    add("--cores ", options.cores);
    sources.insert(sources.end(), options.hwloc.begin(), options.hwloc.end());
    add("", options.topology);
    add("--hierarchy ", options.hierarchy);
    add("--mesh ", options.mesh);
    add("--torus ", options.torus);
    add("", options.graph);
    return sources;
}

}  // namespace

std::size_t Target::hosts_in(const mapping::Placement& placement) const {
    std::set<std::uint32_t> hosts;
    for (const auto slot : placement) {
        hosts.insert(machine.slots[slot].host);
    }
    return hosts.size();
}

std::size_t Target::host_count() const {
    std::size_t count = 1;
    for (std::size_t slot = 1; slot < machine.slots.size(); ++slot) {
        count += machine.slots[slot].host != machine.slots[slot - 1].host ? 1U : 0U;
    }
    return count;
}

Target read_target(const MachineOptions& options, const Input& input, Notes& notes) {
    if (options.all_cores && !input.run) {
        throw std::runtime_error("--all-cores needs a capture");
    }
    const auto switches =
        options.topology ? mapping::read_switches(*options.topology) : mapping::Switches();
    const auto recorded = recorded_hosts(options, input, switches);

    Target target;
    std::optional<mapping::Placement> present;
    if (input.is_recorded() && !describes_hosts(options)) {
        target.machine = recorded.job().machine;
        present = recorded.job().present;
    } else {
        target.machine = described_machine(options, input, recorded, switches, notes);
        if (!target.machine.hosts.empty()) {
            target.machine = without_needless_sharing(target.machine, input.traffic.size());
        }
        present = input.is_recorded() ? recorded.placement_on(target.machine) : std::nullopt;
    }
    if (options.distances) {
        set_distances(target.machine, options);
    }
    target.present = present ? *present : mapping::place_linear({input.traffic, target.machine});
    if (present) {
        target.job = recorded.job();
        target.job->machine = target.machine;
        target.job->present = target.present;
        notes.insert(notes.end(), target.job->notes.begin(), target.job->notes.end());
    }
    target.sources =
        sources_of(options, std::ranges::any_of(target.machine.hosts, [&](const auto& name) {
                       return recorded.find(name) != nullptr;
                   }));
    return target;
}

}  // namespace foamscope::cli::map
