#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "analysis/diagnosis.h"
#include "analysis/view/run.h"
#include "format/location.h"

namespace foamscope::analysis::view {
namespace {

// Tells the files from all others, whatever path leads to them, and from their earlier selves.
using Stamp = std::vector<std::array<std::int64_t, 5>>;

Stamp stamp_of(const format::CaptureFiles& capture) {
    Stamp stamp;
    for (const auto& file : capture.files) {
        struct stat status {};
        // If it has just gone, reading will say so.
        static_cast<void>(stat(file.c_str(), &status));
        stamp.push_back({static_cast<std::int64_t>(status.st_dev),
                         static_cast<std::int64_t>(status.st_ino), status.st_size,
                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec});
    }
    return stamp;
}

thread_local std::shared_ptr<const Run> pinned_run;

bool is_pinned(const format::CaptureFiles& capture) {
    if (!pinned_run) {
        return false;
    }
    const auto& profile = pinned_run->diagnosis().profile;
    return capture.run_id == profile.run_id &&
           std::ranges::equal(capture.files, profile.files, [](const auto& a, const auto& b) {
               std::error_code gone;
               return equivalent(a, b, gone);
           });
}

}  // namespace

PinnedRun::PinnedRun(std::shared_ptr<const Run> run)
    : before_(std::exchange(pinned_run, std::move(run))) {}

PinnedRun::~PinnedRun() { pinned_run = std::move(before_); }

std::shared_ptr<const Run> shared_run(const std::filesystem::path& capture,
                                      const Progress& progress) {
    static std::mutex mutex;
    static std::map<Stamp, std::weak_ptr<const Run>> runs;
    const auto files = format::find_capture(capture);
    if (is_pinned(files)) {
        return pinned_run;
    }
    // Taken before reading, so that what is written meanwhile counts as growth.
    const auto stamp = stamp_of(files);
    std::unique_lock lock(mutex);
    if (auto known = runs[stamp].lock()) {
        return known;
    }
    // A viewer handles its events in `progress`, and one of them may lead here again.
    lock.unlock();
    auto run = std::make_shared<const Run>(files.path, progress);
    lock.lock();
    std::erase_if(runs, [](const auto& entry) { return entry.second.expired(); });
    auto first = runs.try_emplace(stamp, run).first->second.lock();
    return first ? first : run;
}

}  // namespace foamscope::analysis::view
