// Arithmetic that stays finite on any capture.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace foamscope::analysis::rules {

/// 0 if there is no whole.
template <typename Part, typename Whole>
double ratio(Part part, Whole whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

/// The lower of two middle values, and 0 of none.
inline double median(std::vector<double> values) {
    if (values.empty()) {
        return 0;
    }
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

template <typename Items, typename Value>
double median_of(const Items& items, Value value) {
    std::vector<double> values;
    values.reserve(items.size());
    for (const auto& item : items) {
        values.push_back(value(item));
    }
    return median(std::move(values));
}

/// How one quantity, never negative, is shared among ranks.
struct Spread {
    double sum = 0;
    double least = 0;
    double most = 0;
    std::size_t count = 0;
    std::size_t top = 0;  ///< Which of the values was the largest.

    void add(double value) {
        least = count == 0 ? value : std::min(least, value);
        top = value > most ? count : top;
        most = std::max(most, value);
        sum += value;
        ++count;
    }

    [[nodiscard]] double mean() const { return ratio(sum, count); }
    /// By how much the largest is above the mean: as an amount, and as a share of the mean.
    [[nodiscard]] double excess() const { return std::max(most - mean(), 0.0); }
    [[nodiscard]] double unevenness() const { return ratio(excess(), mean()); }
};

template <typename Items, typename Value>
Spread spread_of(const Items& items, Value value) {
    Spread spread;
    for (const auto& item : items) {
        spread.add(value(item));
    }
    return spread;
}

/// The least of 1, 2, 5, 10, 20 … that is at least `wanted`, or else the largest within `limit`.
inline double round_factor(double wanted, double limit) {
    double factor = 1;
    for (int step = 0; step < 18 && factor < wanted; ++step) {
        const double next = factor * (step % 3 == 1 ? 2.5 : 2);
        if (next > limit) {
            break;
        }
        factor = next;
    }
    return factor;
}

}  // namespace foamscope::analysis::rules
