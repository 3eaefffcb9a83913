// The few entries of a case's controlDict that a new run depends on.
#pragma once

#include <filesystem>
#include <string>

namespace foamscope::mapping {

/// Each is empty unless it stands in the file as one plain word.
struct Control {
    std::string application;
    std::string start_from;
    std::string start_time;
};

/// Gives what it can read, and throws nothing: the file may need OpenFOAM to expand it.
Control read_control(const std::filesystem::path& case_path);

}  // namespace foamscope::mapping
