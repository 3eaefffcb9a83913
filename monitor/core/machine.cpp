#include "monitor/core/machine.h"

#include <hwloc.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <vector>

#include "monitor/core/process.h"

namespace foamscope::monitor {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

// hwloc's plugins find devices, which we do not record, and pull X11 and OpenCL into the solver.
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

Topology load_topology() {
    hwloc_topology_t raw = nullptr;
    const int result = init_without_plugins(&raw);
    Topology topology(result == 0 ? raw : nullptr, hwloc_topology_destroy);
    if (topology) {
        // That back-end would move the solver's thread over every core.
        hwloc_topology_set_components(raw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        // A batch system may confine this rank to its own core; we want the whole host.
        hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
        if (hwloc_topology_load(raw) != 0) {
            topology.reset();
        }
    }
    return topology;
}

void describe_topology(hwloc_topology_t topology, format::Entries& entries) {
    entries["cores"] = std::to_string(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE));
    entries["threads"] = std::to_string(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU));
    if (auto* package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0)) {
        if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel")) {
            entries["cpu_model"] = model;
        }
    }
    char* xml = nullptr;
    int size = 0;
    if (hwloc_topology_export_xmlbuffer(topology, &xml, &size, 0) == 0) {
        entries["topology_xml"] = xml;
        hwloc_free_xmlbuffer(topology, xml);
    }
}

}  // namespace

format::Section describe_host() {
    format::Section host{"host", {{"name", host_name()}}};
    if (utsname names{}; uname(&names) == 0) {
        host.entries["kernel"] = std::string(names.sysname) + " " + names.release;
    }
    if (const auto topology = load_topology()) {
        describe_topology(topology.get(), host.entries);
    }
    return host;
}

std::string allowed_cpus() {
    std::array<unsigned long, 256> mask{};
    const Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    if (!bitmap || sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(&mask)) != 0) {
        return {};
    }
    hwloc_bitmap_from_ulongs(bitmap.get(), mask.size(), mask.data());
    const auto size =
        static_cast<std::size_t>(hwloc_bitmap_list_snprintf(nullptr, 0, bitmap.get()));
    std::string list(size, '\0');
    hwloc_bitmap_list_snprintf(list.data(), size + 1, bitmap.get());
    return list;
}

}  // namespace foamscope::monitor
