// What the command writes, and the commands that use it.
#pragma once

#include "cli/map/target.h"
#include "mapping/launchers/launchers.h"

namespace foamscope::cli::map {

struct Output {
    const mapping::Launcher* launcher = nullptr;
    std::vector<std::string> files;
    /// Both are empty unless the subdomains were renumbered.
    std::string new_case;
    std::vector<std::uint32_t> new_numbers;
    std::vector<std::string> commands;  ///< For a shell, in the current directory.
    bool is_written = false;
};

/// The program and its arguments as a shell's words, for a run of the case in `case_path`.
std::string program_words(const OutputOptions& options, const Input& input,
                          const std::filesystem::path& case_path, Notes& notes);

/// " -case PATH", or nothing for the current directory.
std::string case_words(const std::filesystem::path& case_path);

}  // namespace foamscope::cli::map
