#include "tune/timeline.h"

#include <algorithm>
#include <cmath>

namespace foamscope::tune {

Timeline::Timeline(const Trial& probe, double end_time)
    : end_time_(end_time), is_whole_(probe.fate == Fate::finished) {
    double seconds = 0;
    for (const auto& step : probe.profile.series) {
        marks_.emplace_back(seconds += step.wall_s, step.time);
    }
    overhead_s_ = std::max(probe.process_s - seconds, 0.0);
    const auto& recent = marks_[std::min(marks_.size() * 3 / 4, marks_.size() - 2)];
    rate_ = 0.8 * (marks_.back().second - recent.second) / std::max(seconds - recent.first, 1e-9);
}

double Timeline::time_after(double seconds) const {
    const auto& [last_s, last_time] = marks_.back();
    if (seconds < last_s) {
        const auto next =
            std::ranges::upper_bound(marks_, seconds, {}, [](auto mark) { return mark.first; });
        return std::max(next, marks_.begin() + fewest_steps)[-1].second;
    }
    // In whole steps, for the sake of those that are fixed.
    const double step = last_time - marks_[marks_.size() - 2].second;
    const double beyond = std::floor(rate_ * (seconds - last_s) / step) * step;
    return is_whole_ || !(last_time + beyond < end_time_) ? end_time_ : last_time + beyond;
}

double Timeline::seconds_until(double time) const {
    const auto mark =
        std::ranges::lower_bound(marks_, time, {}, [](auto each) { return each.second; });
    if (mark != marks_.end()) {
        return mark->first;
    }
    return marks_.back().first + (is_whole_ ? 0 : (time - marks_.back().second) / rate_);
}

}  // namespace foamscope::tune
