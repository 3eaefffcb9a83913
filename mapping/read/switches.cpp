#include "mapping/read/file.h"
#include "mapping/read/formats.h"
#include "mapping/read/lines.h"

namespace foamscope::mapping {

std::vector<std::string> level_names(const std::string& kind, std::size_t count) {
    std::vector<std::string> names(count, kind);
    for (std::size_t level = 1; level < count; ++level) {
        names[level] += " " + std::to_string(level + 1);
    }
    return names;
}

Switches read_switches(const std::filesystem::path& file) {
    const auto text = read_text(file);
    const auto origin = file.string();
    Lines lines(text, origin, "#");
    lines.next_filled();
    const bool has_setting = lines.rest().find('=') != std::string_view::npos;
    const auto first = lower_case(lines.word());
    if (first == "---" || first == "-") {
        lines.fail("topology.yaml is not read; save what `scontrol show topology` prints instead");
    }
    return has_setting || first == "include" ? parse_topology_conf(text, origin, file.parent_path())
                                             : parse_site_file(text, origin);
}

}  // namespace foamscope::mapping
