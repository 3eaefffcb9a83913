#include "analysis/live/watcher.h"

#include <chrono>

#include "analysis/render/report.h"

namespace foamscope::analysis::live {
namespace {

// A diagnosis copies the sums and reads traces again, so it is spaced by the run's growth and by
// its own cost, and reads fewer events than a report does.
constexpr double review_growth = 1.25;
constexpr double review_gap_s = 300;
constexpr double rest_for_each_s = 20;
constexpr std::uint64_t live_event_limit = default_event_limit / 10;

constexpr double new_for_s = 60;

}  // namespace

// Returns whether anything was new.
bool Watcher::read(double now_s, std::vector<Event>& events) {
    using Change = FileTail::Change;
    auto capture = finder_.newest();
    auto change = Change::none;
    if (run_) {
        const bool is_same = capture && capture->path == run_->path();
        change = run_->read(is_same ? capture->files : decltype(capture->files)(), now_s);
        latest_run_id_ = std::max(latest_run_id_, run_->run_id());
        if (change == Change::lost) {
            finder_.forget();
            capture = finder_.newest();
        }
    }
    // Deleting the newest capture does not bring an earlier run back to life.
    if (capture && capture->run_id && capture->run_id < latest_run_id_) {
        capture.reset();
    }
    const bool is_next = capture && capture->run_id > latest_run_id_;
    if (change == Change::lost && !is_next) {
        events.push_back(capture && capture->path == run_->path()
                             ? Event{"truncated", "The capture has lost data; reading it anew."}
                             : Event{"deleted", "The capture was deleted."});
    }
    if (change == Change::lost || is_next) {
        run_.reset();
        review_ = {};
    }
    if (run_ || !capture) {
        return change != Change::none;
    }
    if (is_next && latest_run_id_) {
        events.push_back({"restarted", "The case was restarted; now following " +
                                           capture->path.lexically_normal().string() + "."});
    }
    review_.is_news = last_state_ && (is_next || !latest_run_id_);
    run_ = std::make_unique<LiveRun>(*capture);
    if (run_->read(capture->files, now_s) == Change::lost) {
        run_.reset();
        finder_.forget();
    } else {
        latest_run_id_ = std::max(latest_run_id_, run_->run_id());
    }
    return true;
}

bool Watcher::is_review_due(const Status& status, double now_s) const {
    if (!status.whole) {
        return false;
    }
    const double wall_s = status.whole->wall_s;
    if (status.state != State::running) {
        return wall_s != review_.wall_s || (has_ended(status.state) && !has_ended(review_.state));
    }
    return now_s >= review_.not_before_s &&
           wall_s >= std::min(review_.wall_s * review_growth, review_.wall_s + review_gap_s);
}

void Watcher::add_findings(Status& status, double now_s) {
    if (is_review_due(status, now_s)) {
        const auto begin = std::chrono::steady_clock::now();
        review_.diagnosis = std::make_shared<const Diagnosis>(diagnose(
            run_->snapshot(), {has_ended(status.state) ? default_event_limit : live_event_limit}));
        const std::chrono::duration<double> cost = std::chrono::steady_clock::now() - begin;
        review_.not_before_s = now_s + rest_for_each_s * cost.count();
        review_.state = status.state;
        review_.wall_s = status.whole->wall_s;
        status.has_changed = true;
    }
    status.diagnosis = review_.diagnosis;
    if (status.diagnosis) {
        for (const auto& finding : status.diagnosis->findings.found) {
            const auto key =
                identity_of(finding) + (render::is_for(role_, finding.roles) ? "!" : "");
            const auto known =
                review_.new_until_s.try_emplace(key, review_.is_news ? now_s + new_for_s : 0).first;
            status.is_new.push_back(now_s < known->second);
        }
    }
    review_.is_news = true;
}

Status Watcher::refresh(double now_s) {
    std::vector<Event> events;
    const bool is_new = read(now_s, events);
    auto status = run_ ? run_->status(now_s) : Status();
    status.events = std::move(events);
    status.has_changed = is_new || status.state != last_state_;
    last_state_ = status.state;
    add_findings(status, now_s);
    return status;
}

}  // namespace foamscope::analysis::live
