#include "monitor/core/trace_schedule.h"

#include <algorithm>

namespace foamscope::monitor {
namespace {

using Wide = __uint128_t;

constexpr std::uint64_t unit_weight = 1024;
constexpr std::uint64_t certain = std::uint64_t{1} << 32U;

// Multiples of the golden ratio spread evenly below any threshold, and keep step with no write
// interval.
std::uint64_t lot_of(std::uint64_t window) { return window * 0x9E3779B97F4A7C15U >> 32U; }

}  // namespace

std::uint64_t TraceSchedule::allowance(std::uint64_t window,
                                       std::optional<std::uint64_t> windows_left) const {
    const auto most = std::min(left_, budget_ / 4);
    if (window < first_windows && budget_ - left_ < budget_ / 4) {
        return most;
    }
    const auto weight = std::max(recent_weight_, unit_weight);
    const Wide events = Wide{recent_events_} / weight + 1;
    const auto bytes =
        std::min<Wide>(events * (budget_ - left_ + 8) / (traced_events_ + 1), most) + 1;
    // A steady run converges long before its end time, and some runs have none. So no plan reaches
    // further than a multiple of the run so far.
    const auto horizon = std::min(std::max<std::uint64_t>(100, 12 * window),
                                  std::max<std::uint64_t>(windows_left.value_or(~0ULL), 1));
    const Wide affordable = std::min<Wide>(
        Wide{left_} * certain / horizon,
        Wide{recent_ns_} * unit_weight / weight * max_bytes_per_s * certain / 1'000'000'000);
    return lot_of(window) < affordable / bytes ? most : 0;
}

void TraceSchedule::passed(const Window& window) {
    left_ -= std::min(left_, window.bytes);
    traced_events_ += window.traced_events;
    const auto fade = [](std::uint64_t& sum, std::uint64_t next) { sum = sum - sum / 8 + next; };
    fade(recent_events_, window.events * unit_weight);
    fade(recent_ns_, window.wall_ns);
    fade(recent_weight_, unit_weight);
}

}  // namespace foamscope::monitor
