// Confidence intervals for times, from the steps of one pair of runs or from repeated runs.
#pragma once

#include <optional>
#include <span>

namespace foamscope::analysis::compare {

inline constexpr double confidence = 0.95;

/// Fewer say too little about their own correlation.
inline constexpr std::size_t least_steps = 10;

struct Interval {
    double low = 0;
    double high = 0;
};

using Sample = std::span<const double>;

double sum_of(Sample values);

/// For sum(b) - sum(a) and sum(b) / sum(a), where a[i] and b[i] are the same step of two runs.
/// Neighbouring steps may be correlated. Empty with too few steps, or a ratio of nothing.
std::optional<Interval> difference_over_steps(Sample a, Sample b);
std::optional<Interval> ratio_over_steps(Sample a, Sample b);

/// For mean(b) - mean(a) and mean(b) / mean(a), where each value is a run of its own. A side with
/// one run is taken to vary as the other does. Empty if both have one, or for a ratio of nothing.
std::optional<Interval> difference_over_runs(Sample a, Sample b);
std::optional<Interval> ratio_over_runs(Sample a, Sample b);

}  // namespace foamscope::analysis::compare
