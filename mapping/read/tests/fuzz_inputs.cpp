// libFuzzer target: any bytes, as each kind of file that describes traffic or a machine.
#include <cstdlib>

#include "mapping/read/error.h"
#include "mapping/read/file.h"
#include "mapping/read/formats.h"

namespace {

using namespace foamscope::mapping;

// Any other exception is a finding.
template <class Work>
void attempt(const Work& work) {
    try {
        work();
    } catch (const ReadError& error) {
        if (!std::string_view(error.what()).starts_with("/")) {
            std::abort();  // It does not name the file.
        }
    }
}

// What a reader accepts, machine_of must accept too.
void build_on(const Switches& switches) {
    std::vector<Host> hosts;
    for (auto host = switches.groups.begin(); host != switches.groups.end() && hosts.size() < 64;
         ++host) {
        hosts.push_back({host->first, {Core()}});
    }
    machine_of(hosts, switches);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string bytes(reinterpret_cast<const char*>(data), size);
    const std::string origin = "/input";
    attempt([&] { parse_graph(bytes, origin); });
    attempt([&] { machine_of({{"host", parse_hwloc_xml(bytes, origin)}}); });
    attempt([&] {
        const auto text = text_of(bytes, origin);
        attempt([&] { parse_hostfile(text, origin); });
        attempt([&] { build_on(parse_topology_conf(text, origin)); });
        attempt([&] { build_on(parse_site_file(text, origin)); });
    });
    return 0;
}
