#include "cli/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <system_error>

#include "format/location.h"
#include "format/scanner.h"

namespace foamscope::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
    throw std::runtime_error("cannot write " + path.string() + ": " + cause);
}

[[noreturn]] void refuse_with_errno(const fs::path& path) {
    refuse(path, std::generic_category().message(errno == 0 ? EIO : errno));
}

fs::file_status status_of(const fs::path& path) {
    std::error_code ignored;
    return fs::status(path, ignored);
}

// A rename would replace a link, not the file that it names.
fs::path target_of(const fs::path& path) {
    std::error_code error;
    auto target = fs::weakly_canonical(fs::absolute(path), error);
    if (error) {
        refuse(path, error.message());
    }
    return target;
}

bool is_capture(const fs::path& file) {
    std::ifstream in(file, std::ios::binary);
    return file.extension() == format::file_extension || (in && format::first_header(in));
}

fs::perms permissions_for(const fs::path& target) {
    const auto mask = umask(0);
    umask(mask);
    const auto old = status_of(target);
    return fs::exists(old) ? old.permissions() : static_cast<fs::perms>(0666U & ~mask);
}

void fill(const fs::path& file, const fs::path& name,
          const std::function<void(std::ostream&)>& write) {
    errno = 0;
    std::ofstream out(file, std::ios::binary);
    if (out) {
        write(out);
        out.close();
    }
    if (!out) {
        refuse_with_errno(name);
    }
}

}  // namespace

void check_output(const fs::path& path) {
    if (path.empty()) {
        throw std::runtime_error("the name of the output file is empty");
    }
    const auto status = status_of(path);
    if (path == "-" || fs::is_other(status)) {
        return;
    }
    if (fs::is_directory(status) || !path.has_filename()) {
        refuse(path, "name a file, not a directory");
    }
    const auto target = target_of(path);
    if (is_capture(target)) {
        refuse(path, "that is a capture file's name; choose another");
    }
    if ((fs::exists(status) && access(target.c_str(), W_OK) != 0) ||
        access((target.parent_path() / ".").c_str(), W_OK) != 0) {
        refuse_with_errno(path);
    }
}

void write_output(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    check_output(path);
    if (path == "-") {
        write(std::cout);
        if (!std::cout.flush()) {
            refuse_with_errno("to standard output");
        }
        return;
    }
    if (fs::is_other(status_of(path))) {
        fill(path, path, write);
        return;
    }
    const auto target = target_of(path);
    auto temporary = (target.parent_path() / ".foamscope-XXXXXX").string();
    const int descriptor = mkstemp(temporary.data());
    if (descriptor < 0) {
        refuse_with_errno(path);
    }
    close(descriptor);
    std::error_code ignored;
    try {
        fill(temporary, path, write);
        fs::permissions(temporary, permissions_for(target), ignored);
        if (std::rename(temporary.c_str(), target.c_str()) != 0) {
            refuse_with_errno(path);
        }
    } catch (...) {
        fs::remove(temporary, ignored);
        throw;
    }
}

}  // namespace foamscope::cli
