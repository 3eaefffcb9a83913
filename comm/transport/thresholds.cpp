#include "comm/transport/thresholds.h"

#include <algorithm>

namespace foamscope::transport {
namespace {

// The time of what serves the size if `engine`, and those preferred to it, do not.
std::uint64_t time_without(std::size_t engine, const Timing& timing,
                           const ByEngine<std::uint64_t>& thresholds) {
    for (auto next = engine + 1; next < thresholds.size(); ++next) {
        if (timing.bytes >= thresholds[next]) {
            return timing.engines[next];
        }
    }
    return timing.native;
}

// As a share of the longer time. In integers, since a solver traps floating-point exceptions.
std::int64_t gain_per_mille(std::uint64_t time, std::uint64_t before) {
    const auto longer = std::max({time, before, std::uint64_t{1}});
    const auto share = static_cast<std::int64_t>((longer - std::min(time, before)) * 1000 / longer);
    return time < before ? share : -share;
}

}  // namespace

ByEngine<std::uint64_t> thresholds_from(std::span<const Timing> timings) {
    ByEngine<std::uint64_t> thresholds{never, never, never};
    for (auto engine = thresholds.size(); engine-- > 0;) {
        std::int64_t sum = 0;
        std::int64_t best = 0;
        for (auto at = timings.rbegin(); at != timings.rend() && at->engines[engine] != never;
             ++at) {
            sum += gain_per_mille(at->engines[engine], time_without(engine, *at, thresholds)) -
                   margin_per_mille;
            if (sum > best) {
                best = sum;
                thresholds[engine] = at->bytes;
            }
        }
    }
    return thresholds;
}

}  // namespace foamscope::transport
