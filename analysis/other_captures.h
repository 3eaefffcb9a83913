#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace foamscope::analysis {

/// Where `path` stands for the newest of several captures: a sentence that names it and the others.
/// Nothing otherwise, also if there is no capture.
std::optional<std::string> note_on_other_captures(const std::filesystem::path& path);

}  // namespace foamscope::analysis
