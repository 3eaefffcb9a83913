#include "cli/map/shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/render/words.h"
#include "cli/flag.h"
#include "mapping/read/read.h"

namespace foamscope::cli::map {
namespace {

// The model's complaints do not say whose value is wrong.
auto blaming(const Flag& flag, auto make) {
    try {
        return make();
    } catch (const std::invalid_argument& error) {
        flag.refuse(error.what());
    }
}

Network network_of_graph(const Flag& flag) {
    auto links = mapping::read_graph(flag.value);
    Network network{{}, "network", {}, {}};
    for (std::uint32_t vertex = 0; vertex < links.size(); ++vertex) {
        const double slots = links.loads()[vertex];
        if (slots != std::floor(slots) || slots > mapping::max_slots) {
            flag.refuse(fmt::format("vertex {}, counted from 1, weighs {}: no number of slots",
                                    vertex + 1, slots));
        }
        if (slots > 0) {
            network.stations.push_back(vertex);
            network.slots.push_back(static_cast<std::uint32_t>(slots));
        }
    }
    if (network.stations.empty()) {
        flag.refuse("no vertex has a slot");
    }
    // A file without weights has 1 throughout, which only marks the hosts.
    if (std::ranges::max(network.slots) == 1) {
        network.slots.clear();
    }
    network.fabric =
        blaming(flag, [&] { return std::make_shared<mapping::Fabric>(std::move(links)); });
    return network;
}

std::vector<std::string> names_of(const HostList& hosts) {
    std::vector<std::string> names;
    for (const auto& host : hosts) {
        if (!host.name.empty()) {
            names.push_back(host.name);
        }
    }
    return names;
}

mapping::Machine tree_of(const Flag& flag, const std::vector<std::uint32_t>& sizes) {
    std::vector<double> distances{1};
    while (distances.size() < sizes.size()) {
        distances.push_back(10 * distances.back());
    }
    return blaming(flag, [&] { return mapping::regular_machine(sizes, distances); });
}

// How many levels lie within a host, if the hierarchy is to have this many hosts.
std::size_t levels_within_host(const Flag& flag, const std::vector<std::uint32_t>& sizes,
                               std::size_t hosts) {
    std::vector<std::string> possible;
    std::size_t groups = 1;
    for (auto levels = sizes.size(); groups != hosts; groups *= sizes[--levels]) {
        possible.push_back(std::to_string(groups));
        if (levels == 0) {
            flag.refuse(
                fmt::format("that can be {} hosts, not {}; to describe each of them, write {}:{}",
                            analysis::listed(possible, " or "), hosts, flag.value, hosts));
        }
    }
    return sizes.size() - possible.size();
}

}  // namespace

std::optional<Network> read_network(const MachineOptions& options) {
    if (options.graph) {
        return network_of_graph({"--machine-graph", *options.graph});
    }
    if (!options.has_fabric()) {
        return std::nullopt;
    }
    const bool wraps = options.torus.has_value();
    const std::string name = wraps ? "torus" : "mesh";
    const Flag flag{"--" + name, wraps ? *options.torus : *options.mesh};
    const auto fabric =
        blaming(flag, [&] { return std::make_shared<mapping::Fabric>(flag.sizes(), wraps); });
    std::vector<std::uint32_t> stations(fabric->size());
    std::iota(stations.begin(), stations.end(), 0U);
    return Network{fabric, name, std::move(stations), {}};
}

mapping::Machine machine_of_hosts(const HostList& hosts, std::uint32_t usual_size,
                                  const mapping::Switches& switches) {
    std::vector<mapping::Host> sized;
    std::size_t slots = 0;
    for (const auto& host : hosts) {
        const auto size = host.size().value_or(usual_size);
        slots += size;
        if (slots > mapping::max_slots) {
            throw std::runtime_error(fmt::format(
                "a machine has at most {} slots, and these hosts have more", mapping::max_slots));
        }
        sized.push_back({host.name, host.cores_for(size)});
    }
    auto machine = mapping::machine_of(sized, switches);
    machine.hosts = names_of(hosts);
    return machine;
}

std::uint32_t hosts_in_hierarchy(const std::string& hierarchy) {
    const auto sizes = Flag{"--hierarchy", hierarchy}.sizes();
    return sizes.size() == 1 ? 1 : sizes.back();
}

mapping::Machine machine_of_hierarchy(const std::string& hierarchy, const HostList& hosts,
                                      bool is_one_host, Notes& notes) {
    const Flag flag{"--hierarchy", hierarchy};
    const auto count = static_cast<std::uint32_t>(hosts.size());
    auto sizes = flag.sizes();
    if (is_one_host && count > 1) {
        sizes.push_back(count);
    }
    auto machine = tree_of(flag, sizes);
    const auto inner_levels = levels_within_host(flag, sizes, count);
    const auto width = machine.size() / count;

    machine.hosts = names_of(hosts);
    std::vector<std::uint32_t> used;
    bool assumes_cpus = false;
    for (std::uint32_t host = 0; host < count; ++host) {
        const auto slots = hosts[host].slots.value_or(hosts[host].core_count.value_or(width));
        if (slots > width) {
            flag.refuse(fmt::format(
                "that gives a host {}, but host {} has {}", analysis::counted(width, "slot"),
                machine.hosts.empty() ? std::to_string(host) : hosts[host].name, slots));
        }
        for (auto& core : hosts[host].cores_for(slots)) {
            // A launcher that is left to bind would not keep to the levels within a host.
            if (core.cpus.empty() && inner_levels > 1) {
                core.cpus = {core.index};
                assumes_cpus = true;
            }
            const bool is_first = used.empty() || used.back() < host * width;
            used.push_back(is_first ? host * width : used.back() + 1);
            machine.slots[used.back()] = {host, core.index, std::move(core.cpus)};
        }
    }
    if (used.empty()) {
        throw std::runtime_error("none of the hosts has a slot");
    }
    if (!machine.hosts.empty() && inner_levels > 0) {
        machine.levels[inner_levels - 1].name = "host";
    }
    if (!machine.hosts.empty() && assumes_cpus) {
        notes.emplace_back(
            "Slot N of a host is taken to be its core N, and Linux's CPU N. Give --hwloc in place "
            "of --hierarchy if the CPUs are numbered otherwise.");
    }
    return mapping::restricted(machine, used);
}

void join_by_network(mapping::Machine& machine, const Network& network) {
    const bool joins_hosts = machine.slots.front().host != machine.slots.back().host;
    if (!joins_hosts && machine.levels.size() < mapping::max_levels) {
        machine.levels.push_back(machine.levels.back());
        machine.levels.back().distance *= 10;
    }
    machine.levels.back().name = network.name;
    machine.fabric = network.fabric;
    for (const auto& slot : machine.slots) {
        machine.stations.push_back(network.stations[slot.host]);
    }
}

}  // namespace foamscope::cli::map
