#include "monitor/core/machine.h"

#include <hwloc.h>
#include <sys/utsname.h>

#include <memory>

#include "comm/topology/host.h"

namespace foamscope::monitor {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

void describe_hardware(const topology::Hardware& hardware, format::Entries& entries) {
    auto* const tree = hardware.get();
    entries["cores"] = std::to_string(hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_CORE));
    entries["threads"] = std::to_string(hwloc_get_nbobjs_by_type(tree, HWLOC_OBJ_PU));
    if (auto* package = hwloc_get_obj_by_type(tree, HWLOC_OBJ_PACKAGE, 0)) {
        if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel")) {
            entries["cpu_model"] = model;
        }
    }
    if (auto xml = topology::xml_of(hardware); !xml.empty()) {
        entries["topology_xml"] = std::move(xml);
    }
}

}  // namespace

format::Section describe_host() {
    format::Section host{"host", {{"name", topology::host_name()}}};
    if (utsname names{}; uname(&names) == 0) {
        host.entries["kernel"] = std::string(names.sysname) + " " + names.release;
    }
    if (const auto hardware = topology::load_hardware()) {
        describe_hardware(hardware, host.entries);
    }
    return host;
}

std::string allowed_cpus() {
    const Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    if (!bitmap) {
        return {};
    }
    for (const auto cpu : topology::allowed_cpus()) {
        hwloc_bitmap_set(bitmap.get(), cpu);
    }
    const auto size =
        static_cast<std::size_t>(hwloc_bitmap_list_snprintf(nullptr, 0, bitmap.get()));
    std::string list(size, '\0');
    hwloc_bitmap_list_snprintf(list.data(), size + 1, bitmap.get());
    return list;
}

}  // namespace foamscope::monitor
