// Random numbers that are the same with every standard library, which <random>'s distributions
// and std::shuffle are not.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace foamscope::mapping {

/// SplitMix64.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t bits() {
        auto mixed = state_ += 0x9E3779B97F4A7C15U;
        mixed = (mixed ^ (mixed >> 30U)) * 0xBF58476D1CE4E5B9U;
        mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
        return mixed ^ (mixed >> 31U);
    }

    /// From the upper half of `bits`. The count is below 2^32.
    static std::uint32_t below(std::size_t count, std::uint64_t bits) {
        return static_cast<std::uint32_t>((bits >> 32U) * count >> 32U);
    }
    std::uint32_t below(std::size_t count) { return below(count, bits()); }

    /// Exponentially distributed with mean 1, from the lowest of `bits`.
    static float exponential(std::uint64_t bits) { return quantiles[bits % quantiles.size()]; }

    /// A stream for one of several tasks, whatever order they run in.
    [[nodiscard]] Random branch(std::uint64_t task) const {
        return Random(Random(state_ ^ Random(task).bits()).bits());
    }

private:
    static inline const auto quantiles = [] {
        std::array<float, 2048> table{};
        for (std::size_t index = 0; index < table.size(); ++index) {
            const double share = (static_cast<double>(index) + 0.5) / 2048;
            table[index] = static_cast<float>(-std::log(share));
        }
        return table;
    }();

    std::uint64_t state_;
};

}  // namespace foamscope::mapping
