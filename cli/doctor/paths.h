// The environment's variables and search paths.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace foamscope::doctor {

namespace fs = std::filesystem;

/// Empty if it is not set.
std::string variable(const char* name);

/// The folders that a variable such as PATH lists.
std::vector<fs::path> folders_in(const char* name);

/// The first with this name in these folders. A name with a slash stands for itself.
std::optional<fs::path> program_named(const std::string& name,
                                      const std::vector<fs::path>& folders = folders_in("PATH"));

bool is_present(const fs::path& path);
bool is_same_file(const fs::path& one, const fs::path& other);

/// The command that puts `folder` first in a variable such as PATH.
std::string put_first(const char* name, const fs::path& folder);

/// The folder that holds this program's `bin`.
fs::path installation_folder();

/// The command that builds this installation again, in its place.
std::string allwmake();

}  // namespace foamscope::doctor
