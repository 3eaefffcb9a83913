#include "analysis/compare/interval.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "analysis/student.h"

namespace foamscope::analysis::compare {
namespace {

double size_of(Sample values) { return static_cast<double>(values.size()); }

double mean_of(Sample values) { return sum_of(values) / size_of(values); }

double half_width(double variance, double degrees) {
    return student_quantile((1 + confidence) / 2, degrees) * std::sqrt(variance);
}

// Between neighbours of a series whose mean is 0. A short series understates it, hence the addend.
double correlation_of(Sample series) {
    const double squares = std::inner_product(series.begin(), series.end(), series.begin(), 0.0);
    const double products =
        std::inner_product(series.begin() + 1, series.end(), series.begin(), 0.0);
    const double seen = squares > 0 ? products / squares : 0;
    return std::clamp(seen + (1 + 3 * seen) / size_of(series), 0.0, 1 - 2 / size_of(series));
}

// Of sum(b - factor * a). The variance of a sum is the series' spectrum at frequency 0, and the
// slowest cosines are nearly independent samples of that. Each is scaled by how far the spectrum
// of an AR(1) process has fallen at its frequency.
double half_width_over_steps(Sample a, Sample b, double factor) {
    const double steps = size_of(a);
    const double mean = mean_of(b) - factor * mean_of(a);
    std::vector<double> series(a.size());
    std::transform(a.begin(), a.end(), b.begin(), series.begin(),
                   [&](double from, double to) { return to - factor * from - mean; });
    const double correlation = correlation_of(series);
    const int cosines = static_cast<int>(std::clamp(std::sqrt(steps) / 2, 4.0, 8.0));
    double variance = 0;
    for (int cosine = 1; cosine <= cosines; ++cosine) {
        const double frequency = std::numbers::pi * cosine / steps;
        double amplitude = 0;
        for (std::size_t step = 0; step < series.size(); ++step) {
            amplitude += series[step] * std::cos(frequency * (static_cast<double>(step) + 0.5));
        }
        const double fall =
            1 + 2 * correlation * (1 - std::cos(frequency)) / std::pow(1 - correlation, 2);
        variance += 2 * amplitude * amplitude * fall / cosines;
    }
    return half_width(variance, cosines);
}

double variance_of(Sample values) {
    const double mean = mean_of(values);
    double squares = 0;
    for (const double value : values) {
        squares += (value - mean) * (value - mean);
    }
    return squares / std::max(size_of(values) - 1, 1.0);
}

// Welch's, of the difference of two means, given the variance of one run on each side.
double half_width_over_runs(Sample a, double a_variance, Sample b, double b_variance) {
    if (a.size() == 1 || b.size() == 1) {
        return half_width((a_variance + b_variance) * (1 / size_of(a) + 1 / size_of(b)),
                          size_of(a) + size_of(b) - 2);
    }
    const double of_a = a_variance / size_of(a);
    const double of_b = b_variance / size_of(b);
    const double spread = of_a * of_a / (size_of(a) - 1) + of_b * of_b / (size_of(b) - 1);
    return spread > 0 ? half_width(of_a + of_b, std::pow(of_a + of_b, 2) / spread) : 0;
}

Interval around(double value, double half) { return {value - half, value + half}; }

// On a logarithmic scale, so that exchanging the two sides gives the reciprocals.
Interval around_ratio(double ratio, double relative_half) {
    const double factor = std::exp(std::min(relative_half, 20.0));
    return {ratio / factor, ratio * factor};
}

bool has_ratio(Sample a, Sample b) { return sum_of(a) > 0 && sum_of(b) > 0; }

}  // namespace

double sum_of(Sample values) { return std::accumulate(values.begin(), values.end(), 0.0); }

std::optional<Interval> difference_over_steps(Sample a, Sample b) {
    if (a.size() < least_steps) {
        return std::nullopt;
    }
    return around(sum_of(b) - sum_of(a), half_width_over_steps(a, b, 1));
}

std::optional<Interval> ratio_over_steps(Sample a, Sample b) {
    if (a.size() < least_steps || !has_ratio(a, b)) {
        return std::nullopt;
    }
    const double ratio = sum_of(b) / sum_of(a);
    return around_ratio(ratio, half_width_over_steps(a, b, ratio) / sum_of(b));
}

std::optional<Interval> difference_over_runs(Sample a, Sample b) {
    if (a.size() + b.size() < 3) {
        return std::nullopt;
    }
    return around(mean_of(b) - mean_of(a),
                  half_width_over_runs(a, variance_of(a), b, variance_of(b)));
}

std::optional<Interval> ratio_over_runs(Sample a, Sample b) {
    if (a.size() + b.size() < 3 || !has_ratio(a, b)) {
        return std::nullopt;
    }
    const auto relative = [](Sample runs) {
        return variance_of(runs) / std::pow(mean_of(runs), 2);
    };
    return around_ratio(mean_of(b) / mean_of(a),
                        half_width_over_runs(a, relative(a), b, relative(b)));
}

}  // namespace foamscope::analysis::compare
