#include "analysis/export/new_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace foamscope::analysis {

namespace fs = std::filesystem;

void cannot_write(const fs::path& path, const std::string& cause) {
    throw std::runtime_error("cannot write " + path.string() + ": " + cause);
}

void cannot_write(const fs::path& path, int error_number) {
    if (error_number == EEXIST) {
        cannot_write(path, "it exists, and an export replaces nothing; move it, or name another");
    }
    cannot_write(path, std::generic_category().message(error_number == 0 ? EIO : error_number));
}

NewFiles::~NewFiles() {
    std::error_code ignored;
    for (; !made_.empty(); made_.pop_back()) {
        if (made_.back().with_content) {
            fs::remove_all(made_.back().path, ignored);
        } else {
            fs::remove(made_.back().path, ignored);
        }
    }
}

void NewFiles::create_parents(const fs::path& path) {
    fs::path directory;
    for (const auto& name : path.parent_path()) {
        directory /= name;
        std::error_code ignored;
        if (fs::is_directory(directory, ignored)) {
            continue;
        }
        if (mkdir(directory.c_str(), 0777) != 0) {
            cannot_write(directory, errno == EEXIST ? ENOTDIR : errno);
        }
        made_.push_back({directory});
    }
}

void NewFiles::create(const fs::path& file) {
    create_parents(file);
    const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        cannot_write(file, errno);
    }
    close(descriptor);
    made_.push_back({file});
}

void NewFiles::claim(const fs::path& path) {
    create(path);
    fs::remove(path);
    made_.back().with_content = true;
}

void fill_file(const fs::path& file, const std::function<void(std::ostream&)>& write) {
    std::ofstream out;
    out.exceptions(std::ios::failbit | std::ios::badbit);
    try {
        out.open(file, std::ios::binary);
        write(out);
        out.close();
    } catch (const std::ios::failure&) {
        cannot_write(file, errno);
    }
}

}  // namespace foamscope::analysis
