#include "mapping/read/foam/lists.h"

#include <fmt/core.h>

namespace foamscope::mapping {

std::int32_t read_label(FoamFile& file, bool is_binary) {
    const auto label = is_binary ? file.binary_label() : file.integer();
    if (label < 0 || label >= longest_list) {
        file.fail(fmt::format("the label {} is not from 0 to {}", label, longest_list - 1));
    }
    return static_cast<std::int32_t>(label);
}

Labels read_labels(FoamFile& file, std::int64_t longest) {
    Labels labels;
    for_each_item(
        file, longest, [&](bool is_binary) { return read_label(file, is_binary); },
        [&](std::int32_t label) { labels.push_back(label); });
    return labels;
}

std::map<std::string, Patch> read_patches(FoamFile& boundary) {
    return read_named<Patch>(boundary, [&](const std::string& key, Patch& patch) {
        if (key == "startFace") {
            patch.first_face = read_label(boundary, false);
        } else if (key == "nFaces") {
            patch.faces = read_label(boundary, false);
        } else if (key == "neighbProcNo") {
            patch.neighbour = read_label(boundary, false);
        }
    });
}

}  // namespace foamscope::mapping
