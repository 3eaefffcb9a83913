#include "mapping/renumber/case_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

namespace foamscope::mapping {

namespace fs = std::filesystem;

void Copier::copy(const fs::path& from, const fs::path& to) {
    if (before_each_) {
        before_each_();
    }
    if (fs::is_regular_file(from)) {
        fs::copy_file(from, to);
        fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
        return;
    }
    if (!fs::is_directory(from) || std::ranges::count(open_, fs::canonical(from)) > 0) {
        return;
    }
    open_.push_back(fs::canonical(from));
    fs::create_directory(to);
    for (const auto& entry : fs::directory_iterator(from)) {
        copy(entry.path(), to / entry.path().filename());
    }
    open_.pop_back();
}

bool may_be_input(const fs::path& path) {
    const std::string name = path.filename();
    const bool is_result = name.starts_with("processor") || name.starts_with("log.") ||
                           name == "postProcessing" || name == "VTK" || name == "dynamicCode";
    std::error_code ignored;
    return !is_result && !name.starts_with('.') &&
           !fs::exists(path / "system/controlDict", ignored);
}

void write_file(const fs::path& path, const std::string& content) {
    fs::create_directories(path.parent_path());
    errno = 0;
    std::ofstream out(path, std::ios::binary);
    out << content;
    out.close();
    if (!out) {
        throw fs::filesystem_error("cannot write", path,
                                   {errno == 0 ? EIO : errno, std::generic_category()});
    }
}

void write_foam_file(const fs::path& path, const char* type, const std::string& content) {
    fs::remove(fs::path(path).concat(".gz"));
    write_file(path, fmt::format("FoamFile\n{{\n    version 2.0;\n    format  ascii;\n"
                                 "    class   {};\n    object  {};\n}}\n\n{}",
                                 type, path.filename().string(), content));
}

}  // namespace foamscope::mapping
