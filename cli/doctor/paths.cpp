#include "cli/doctor/paths.h"

#include <fmt/core.h>
#include <unistd.h>

#include <sstream>

#include "mapping/launchers/shell.h"
#include "monitor/preload/environment.h"

namespace foamscope::doctor {

std::string variable(const char* name) { return preload::variable(name, ""); }

std::vector<fs::path> folders_in(const char* name) {
    std::vector<fs::path> folders;
    std::istringstream list(variable(name));
    for (std::string folder; std::getline(list, folder, ':');) {
        folders.emplace_back(folder.empty() ? "." : folder);
    }
    return folders;
}

std::optional<fs::path> program_named(const std::string& name,
                                      const std::vector<fs::path>& folders) {
    for (const auto& folder : name.find('/') == name.npos ? folders : std::vector<fs::path>{"."}) {
        std::error_code ignored;
        auto path = fs::absolute(folder / name, ignored);
        if (fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) {
            return path;
        }
    }
    return std::nullopt;
}

bool is_present(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

bool is_same_file(const fs::path& one, const fs::path& other) {
    std::error_code ignored;
    return fs::equivalent(one, other, ignored);
}

std::string put_first(const char* name, const fs::path& folder) {
    // An empty entry would stand for the current directory.
    return fmt::format("export {}={}{}", name, mapping::shell_word(folder.string()),
                       variable(name).empty() ? "" : fmt::format(":\"${}\"", name));
}

fs::path installation_folder() {
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string allwmake() {
    const auto folder = installation_folder();
    const bool is_usual = is_same_file(folder / "lib", variable("FOAM_USER_LIBBIN")) ||
                          is_same_file(folder.parent_path(), variable("FOAM_USER_LIBBIN"));
    return is_usual || !is_present(folder / "share/foamscope/installed-files")
               ? "./Allwmake"
               : "./Allwmake -prefix " + mapping::shell_word(folder.string());
}

}  // namespace foamscope::doctor
