#include "format/location.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <fstream>

#include "format/scanner.h"

namespace foamscope::format {
namespace {

namespace fs = std::filesystem;

std::optional<std::uint64_t> run_id_of(const fs::path& file) {
    std::ifstream in(file, std::ios::binary);
    const auto header = first_header(in);
    return header ? std::optional(header->origin.run_id) : std::nullopt;
}

CaptureFiles files_in(const fs::path& directory) {
    CaptureFiles capture{directory, {}, {}};
    for (const auto& entry :
         fs::directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
        // "._name" holds the attributes of "name" after a copy through macOS.
        if (has_capture_extension(entry.path()) && entry.is_regular_file() &&
            !entry.path().filename().string().starts_with("._")) {
            capture.files.push_back(entry.path());
            capture.run_id = std::max(capture.run_id, run_id_of(entry.path()));
        }
    }
    std::sort(capture.files.begin(), capture.files.end());
    return capture;
}

// The run id survives copying, which file times do not. A capture too damaged to have one still
// counts, lest an older run be reported in its place.
std::uint64_t started_unix_ns(const CaptureFiles& capture) {
    if (capture.run_id) {
        return *capture.run_id;
    }
    const auto written = std::chrono::file_clock::to_sys(fs::last_write_time(capture.files[0]));
    return static_cast<std::uint64_t>(std::chrono::nanoseconds(written.time_since_epoch()).count());
}

CaptureFiles newest_under(const fs::path& folder) {
    CaptureFiles newest;
    for (const auto& entry : fs::directory_iterator(folder)) {
        std::error_code ignored;
        if (!entry.is_directory(ignored)) {
            continue;
        }
        auto capture = files_in(entry.path());
        if (!capture.files.empty() &&
            (newest.files.empty() || started_unix_ns(capture) > started_unix_ns(newest))) {
            newest = std::move(capture);
        }
    }
    return newest;
}

CaptureFiles find_in_directory(const fs::path& path) {
    auto capture = files_in(path);
    if (capture.files.empty()) {
        const auto in_case = path / captures_folder;
        const auto in_post_processing = path / in_case.filename();
        capture = newest_under(fs::is_directory(in_case) ? in_case : path);
        if (capture.files.empty() && fs::is_directory(in_post_processing)) {
            capture = newest_under(in_post_processing);
        }
    }
    if (capture.files.empty()) {
        throw CaptureError(path,
                           "no capture is here. Add\n"
                           "    foamScope { type foamScope; libs (foamScope); }\n"
                           "to the functions in system/controlDict, and run the solver. One that "
                           "starts no\nfunction objects, such as potentialFoam or an adjoint "
                           "optimisation, needs foamscope run.");
    }
    return capture;
}

}  // namespace

bool has_capture_extension(const fs::path& file) {
    auto extension = file.extension().string();
    for (auto& letter : extension) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return extension == file_extension;
}

fs::path create_capture_directory(const fs::path& parent, const std::string& name) {
    fs::create_directories(parent);
    for (unsigned rerun = 0;; ++rerun) {
        auto directory = parent / (rerun == 0 ? name : name + "_" + std::to_string(rerun));
        if (!fs::exists(fs::symlink_status(directory)) && fs::create_directory(directory)) {
            return directory;
        }
    }
}

fs::path host_file(const fs::path& directory, std::string host) {
    std::replace(host.begin(), host.end(), '/', '_');
    return directory / ((host.empty() ? "unnamed" : host) + file_extension);
}

CaptureFiles find_capture(const fs::path& path) {
    try {
        const auto status = fs::status(path);
        if (fs::is_directory(status)) {
            return find_in_directory(path);
        }
        if (!fs::is_regular_file(status)) {
            throw CaptureError(path, fs::exists(status) ? "not a regular file or a directory"
                                                        : "no such file or directory");
        }
        const auto run_id = run_id_of(path);
        // The empty file by which ParaView opens a case.
        if (!run_id && path.extension() == ".foam") {
            return find_in_directory(path.has_parent_path() ? path.parent_path() : ".");
        }
        return {path, {path}, run_id};
    } catch (const fs::filesystem_error& error) {
        throw CaptureError(error.path1().empty() ? path : error.path1(), error.code().message());
    }
}

}  // namespace foamscope::format
