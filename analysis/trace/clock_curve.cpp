#include "analysis/trace/clock_curve.h"

#include <algorithm>
#include <cmath>

namespace foamscope::analysis::trace {
namespace {

// Bounds this close come from prompt messages both ways, so the truth is near their middle.
constexpr std::int64_t tight_ns = 20'000;
constexpr std::int64_t least_baseline_ns = 50'000'000;
constexpr double max_drift = 0.02;
constexpr std::ptrdiff_t reach = 4;

template <typename T>
T median(std::vector<T>& values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

std::int64_t carried(const Knot& knot, double drift, std::int64_t time_ns) {
    return knot.offset_ns + std::llround(drift * static_cast<double>(time_ns - knot.time_ns));
}

// A rank that loses its processor leaves a collective late, so no single guess is trusted.
std::int64_t guess_at(const Curve& guesses, double drift, std::int64_t time_ns) {
    const auto at = std::ranges::lower_bound(guesses, time_ns, {}, &Knot::time_ns);
    const auto from = at - std::min(reach, at - guesses.begin());
    const auto to = at + std::min(reach + 1, guesses.end() - at);
    std::vector<std::int64_t> near;
    for (auto knot = from; knot != to; ++knot) {
        near.push_back(carried(*knot, drift, time_ns));
    }
    return median(near);
}

}  // namespace

std::int64_t aligned(const Curve& curve, std::int64_t time_ns) {
    const auto after = std::ranges::upper_bound(curve, time_ns, {}, &Knot::time_ns);
    const auto& before = after == curve.begin() ? *after : *std::prev(after);
    const double slope = after == curve.begin() || after == curve.end()
                             ? 0
                             : static_cast<double>(after->offset_ns - before.offset_ns) /
                                   static_cast<double>(after->time_ns - before.time_ns);
    return std::clamp<std::int64_t>(time_ns + carried(before, slope, time_ns), 0, max_time_ns);
}

std::optional<double> drift_of(const Curve& curve) {
    std::vector<double> slopes;
    for (std::size_t first = 0, second = curve.size() / 2; second < curve.size();
         ++first, ++second) {
        if (const auto span = curve[second].time_ns - curve[first].time_ns;
            span > least_baseline_ns) {
            slopes.push_back(static_cast<double>(curve[second].offset_ns - curve[first].offset_ns) /
                             static_cast<double>(span));
        }
    }
    return slopes.empty() ? std::nullopt : std::optional(median(slopes));
}

Curve fit_curve(std::vector<Bin> bins, Knot last) {
    Curve guesses;
    for (auto& bin : bins) {
        if (!bin.guesses.empty()) {
            guesses.push_back({bin.time_ns, median(bin.guesses)});
        }
    }
    const double drift = std::clamp(drift_of(guesses).value_or(0), -max_drift, max_drift);
    Curve curve;
    for (const auto& bin : bins) {
        const auto guess = guesses.empty() ? last.offset_ns : guess_at(guesses, drift, bin.time_ns);
        auto offset = bin.most - bin.least < tight_ns ? bin.least + (bin.most - bin.least) / 2
                                                      : std::clamp(guess, bin.least, bin.most);
        if (!curve.empty()) {
            // Time must not run backwards.
            offset = std::max(offset, last.offset_ns - (bin.time_ns - last.time_ns));
        }
        curve.push_back(last = {bin.time_ns, offset});
    }
    return curve.empty() ? Curve{last} : curve;
}

}  // namespace foamscope::analysis::trace
