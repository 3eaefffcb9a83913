#include "comm/transport/thresholds.h"

#include <algorithm>

namespace foamscope::transport {
namespace {

// The time of what serves the size if `engine`, and those preferred to it, do not.
std::uint64_t time_without(std::size_t engine, const Timing& timing, const Thresholds& thresholds) {
    for (auto next = engine + 1; next < thresholds.engines.size(); ++next) {
        if (timing.bytes >= thresholds.engines[next]) {
            return timing.engines[next];
        }
    }
    return timing.bytes >= thresholds.two_copies ? timing.two_copies : timing.native;
}

// As a share of the longer time. In integers, since a solver traps floating-point exceptions.
std::int64_t gain_per_mille(std::uint64_t time, std::uint64_t before) {
    const auto longer = std::max({time, before, std::uint64_t{1}});
    const auto share = static_cast<std::int64_t>((longer - std::min(time, before)) * 1000 / longer);
    return time < before ? share : -share;
}

std::uint64_t best_threshold(std::span<const Timing> timings, auto time_with, auto time_otherwise) {
    auto threshold = never;
    std::int64_t sum = 0;
    std::int64_t best = 0;
    for (auto at = timings.rbegin(); at != timings.rend() && time_with(*at) != never; ++at) {
        sum += gain_per_mille(time_with(*at), time_otherwise(*at)) - margin_per_mille;
        if (sum > best) {
            best = sum;
            threshold = at->bytes;
        }
    }
    return threshold;
}

}  // namespace

Thresholds thresholds_from(std::span<const Timing> timings) {
    Thresholds found;
    found.two_copies = best_threshold(
        timings, [](const Timing& timing) { return timing.two_copies; },
        [](const Timing& timing) { return timing.native; });
    for (auto engine = found.engines.size(); engine-- > 0;) {
        found.engines[engine] = best_threshold(
            timings, [&](const Timing& timing) { return timing.engines[engine]; },
            [&](const Timing& timing) { return time_without(engine, timing, found); });
    }
    return found;
}

}  // namespace foamscope::transport
