// How much longer one side took than another, how sure that is, and where the time went.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/compare/side.h"

namespace foamscope::analysis::compare {

/// What two identical runs are taken to differ by, where no repeats show it.
inline constexpr double usual_noise = 0.05;

enum class Verdict : std::uint8_t { faster, unclear, slower };

std::string_view name_of(Verdict verdict);

/// One quantity's part in a difference.
struct Part {
    Quantity quantity;
    double before = 0;
    double after = 0;
    std::optional<Interval> interval;  ///< Of after - before.

    [[nodiscard]] double change() const { return after - before; }
};

struct Difference {
    double ratio = 1;  ///< Of the times; above 1 is slower.
    std::optional<Interval> interval;
    bool has_repeats = false;  ///< The intervals come from them, and not from the steps.
    double noise = 0;          ///< The share by which the interval must clear 1.
    Verdict verdict = Verdict::unclear;
    std::vector<Part> parts;  ///< The times that either side spent, largest change first.

    /// The rule of --fail-if-slower; `limit` is a share.
    [[nodiscard]] bool exceeds(double limit) const {
        return verdict == Verdict::slower && ratio > 1 + limit;
    }
};

/// `noise` replaces the allowance that this would make for the noise between runs.
Difference difference_of(const Side& before, const Side& after, std::optional<double> noise);

}  // namespace foamscope::analysis::compare
