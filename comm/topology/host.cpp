#include "comm/topology/host.h"

#include <hwloc.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>

namespace foamscope::topology {
namespace {

// hwloc's plugins find devices, which we do not need, and pull X11 and OpenCL into the solver.
// Only a variable turns them off. Unlike setenv(), lending a list frees nothing that another thread
// may be reading, so ours is never freed either.
int init_without_plugins(hwloc_topology_t* topology) {
    static std::string no_plugins = "HWLOC_PLUGINS_PATH=";
    static auto& lent = *new std::vector<char*>;
    lent = {no_plugins.data()};
    char** const own = environ;
    for (char** variable = own; variable != nullptr && *variable != nullptr; ++variable) {
        lent.push_back(*variable);
    }
    lent.push_back(nullptr);
    environ = lent.data();
    const int result = hwloc_topology_init(topology);
    environ = own;
    return result;
}

}  // namespace

std::string host_name() {
    utsname names{};
    uname(&names);
    return names.nodename;
}

std::vector<std::uint32_t> allowed_cpus() {
    std::array<cpu_set_t, 16> mask{};
    std::vector<std::uint32_t> cpus;
    if (sched_getaffinity(0, sizeof mask, mask.data()) == 0) {
        for (std::uint32_t cpu = 0; cpu < mask.size() * CPU_SETSIZE; ++cpu) {
            if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) {
                cpus.push_back(cpu);
            }
        }
    }
    return cpus;
}

Hardware load_hardware() {
    hwloc_topology_t raw = nullptr;
    const int result = init_without_plugins(&raw);
    Hardware hardware(result == 0 ? raw : nullptr, hwloc_topology_destroy);
    if (hardware) {
        // That back-end would move the solver's thread over every core.
        hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        // A batch system may confine this rank to its own core; we want the whole host.
        hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
        if (hwloc_topology_load(raw) != 0) {
            hardware.reset();
        }
    }
    return hardware;
}

std::string xml_of(const Hardware& hardware) {
    char* buffer = nullptr;
    int size = 0;
    if (!hardware || hwloc_topology_export_xmlbuffer(hardware.get(), &buffer, &size, 0) != 0) {
        return {};
    }
    const auto release = [&](char* text) { hwloc_free_xmlbuffer(hardware.get(), text); };
    return std::unique_ptr<char, decltype(release)>(buffer, release).get();
}

}  // namespace foamscope::topology
