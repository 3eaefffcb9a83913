#include "analysis/view/clock.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foamscope::analysis::view {

std::size_t Clock::entry_at(double time) const {
    const auto next =
        static_cast<std::size_t>(std::ranges::lower_bound(times, time) - times.begin());
    const bool is_earlier =
        next > 0 && (next == times.size() || time - times[next - 1] < times[next] - time);
    return is_earlier ? next - 1 : next;
}

bool Clock::covers(double time) const {
    if (times.size() < 2) {
        return true;  // The length of a step is not known.
    }
    const double rounding = 1e-5 * std::abs(time);
    return time + rounding >= times[0] - 1.5 * (times[1] - times[0]) &&
           time - rounding <= times.back() + 0.5 * (times.back() - times.end()[-2]);
}

Clock clock_of(const std::vector<StepSums>& series) {
    Clock clock;
    auto& times = clock.times;
    double offset = 0;
    double length = 1;
    for (const auto& step : series) {
        if (!times.empty() && step.time + offset <= times.back()) {
            clock.first_moved = clock.first_moved.value_or(times.size());
            offset = times.back() + length - step.time;
        }
        length = times.empty() ? length : step.time + offset - times.back();
        if (!std::isfinite(step.time + offset) || !(length > 0)) {
            // Times so far apart in size that adding fails.
            times.resize(series.size());
            std::iota(times.begin(), times.end(), 1.0);
            clock.first_moved = 0;
            break;
        }
        times.push_back(step.time + offset);
    }
    return clock;
}

}  // namespace foamscope::analysis::view
