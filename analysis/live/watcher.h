// Follows a case through its runs. It only ever reads.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "analysis/live/capture_finder.h"
#include "analysis/live/live_run.h"

namespace foamscope::analysis::live {

class Watcher {
public:
    /// A finding is new when it first concerns `role`. Throws as CaptureFinder does.
    Watcher(const std::filesystem::path& path, Role role) : finder_(path), role_(role) {}

    /// `now_s` is the Unix time. Throws format::CaptureError if the capture's format is too new.
    Status refresh(double now_s);

private:
    /// What is known of one run's findings.
    struct Review {
        std::shared_ptr<const Diagnosis> diagnosis;
        State state = State::waiting;
        double wall_s = 0;
        double not_before_s = 0;
        std::map<std::string, double> new_until_s;
        bool is_news = true;  ///< Unless the findings were there before the watch began.
    };

    bool read(double now_s, std::vector<Event>& events);
    [[nodiscard]] bool is_review_due(const Status& status, double now_s) const;
    void add_findings(Status& status, double now_s);

    CaptureFinder finder_;
    Role role_;
    std::unique_ptr<LiveRun> run_;
    std::optional<std::uint64_t> latest_run_id_;
    std::optional<State> last_state_;
    Review review_;
};

}  // namespace foamscope::analysis::live
