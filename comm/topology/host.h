// What a process can find out alone about where it runs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;

namespace foamscope::topology {

struct Whereabouts {
    std::string host;
    /// The system's numbers of the processors that it may run on, rising. Empty if unknown.
    std::vector<std::uint32_t> cpus = {};
};

std::string host_name();

/// Those of the calling thread, as in Whereabouts.
std::vector<std::uint32_t> allowed_cpus();

using Hardware = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)>;

/// The whole host, loaded in a way that is safe inside a solver; null on failure. It takes
/// milliseconds, and far longer if all ranks of a host do it at once.
Hardware load_hardware();

/// In hwloc's XML; empty on failure.
std::string xml_of(const Hardware& hardware);

}  // namespace foamscope::topology
