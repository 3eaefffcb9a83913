#include "analysis/live/capture_finder.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

namespace foamscope::analysis::live {
namespace {

namespace fs = std::filesystem;

// Anything may vanish meanwhile, and what is no directory has no entries.
std::vector<fs::path> entries_of(const fs::path& directory) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator at(directory, error), end; !error && at != end;
         at.increment(error)) {
        entries.push_back(at->path());
    }
    return entries;
}

}  // namespace

CaptureFinder::CaptureFinder(fs::path path) : path_(std::move(path)) {
    if (access(path_.c_str(), R_OK) != 0) {
        throw format::CaptureError(path_, std::generic_category().message(errno));
    }
    if (!fs::is_directory(path_) && path_.extension() != ".foam" &&
        !format::find_capture(path_).run_id && !format::has_capture_extension(path_)) {
        throw format::CaptureError(path_, "not a case or a foamscope capture");
    }
}

std::set<fs::path> CaptureFinder::list_candidates() const {
    std::set<fs::path> files;
    if (!newest_) {
        return files;
    }
    const auto& found = newest_->path;
    for (const auto& directory :
         found == path_ ? std::vector{found} : entries_of(found.parent_path())) {
        for (auto& entry : entries_of(directory)) {
            if (format::has_capture_extension(entry)) {
                files.insert(std::move(entry));
            }
        }
    }
    return files;
}

const std::optional<format::CaptureFiles>& CaptureFinder::newest() {
    // The list comes first, so that a file which appears during the search changes the next one.
    auto candidates = list_candidates();
    if (!newest_ || !newest_->run_id || candidates != candidates_) {
        candidates_ = std::move(candidates);
        try {
            newest_ = format::find_capture(path_);
        } catch (const format::CaptureError&) {
            newest_.reset();
        }
    }
    return newest_;
}

}  // namespace foamscope::analysis::live
