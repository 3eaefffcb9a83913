// Makes a Machine of a list of hosts. In each, the slots have hosts and cores even without names.
#pragma once

#include "cli/map/host_list.h"

namespace foamscope::cli::map {

/// What --mesh, --torus or --machine-graph describes.
struct Network {
    std::shared_ptr<const mapping::Fabric> fabric;
    std::string name;
    std::vector<std::uint32_t> stations;  ///< The vertices that hold a host.
    std::vector<std::uint32_t> slots;     ///< Of each station, if the graph counts them.
};

std::optional<Network> read_network(const MachineOptions& options);

/// A host whose size nothing tells gets `usual_size` slots.
mapping::Machine machine_of_hosts(const HostList& hosts, std::uint32_t usual_size,
                                  const mapping::Switches& switches);

/// How many hosts a hierarchy has if nothing names them: the groups below its last level.
std::uint32_t hosts_in_hierarchy(const std::string& hierarchy);

/// The hosts are the groups of one level or, with `is_one_host`, the whole hierarchy each.
mapping::Machine machine_of_hierarchy(const std::string& hierarchy, const HostList& hosts,
                                      bool is_one_host, Notes& notes);

/// Makes the network the last level, with host after host at its stations.
void join_by_network(mapping::Machine& machine, const Network& network);

}  // namespace foamscope::cli::map
