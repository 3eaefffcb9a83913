// One set-up in a comparison: a run, or repeats of it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/compare/interval.h"
#include "analysis/compare/run.h"

namespace foamscope::analysis::compare {

struct Side {
    std::string label;
    std::vector<Run> runs;
    std::vector<Series> aligned = {};  ///< One for each run.

    [[nodiscard]] std::uint32_t ranks() const { return runs[0].profile.rank_count; }

    /// Each run's sum over what is compared.
    [[nodiscard]] std::vector<double> totals(const Quantity& quantity) const {
        std::vector<double> sums(aligned.size());
        std::transform(aligned.begin(), aligned.end(), sums.begin(),
                       [&](const Series& series) { return sum_of(series.at(quantity)); });
        return sums;
    }

    /// The mean of those.
    [[nodiscard]] double total(const Quantity& quantity) const {
        return sum_of(totals(quantity)) / static_cast<double>(aligned.size());
    }

    /// The mean of `figure(run)`, over the runs that have it.
    [[nodiscard]] std::optional<double> mean(auto figure) const {
        double sum = 0;
        double known = 0;
        for (const auto& run : runs) {
            const std::optional<double> value = figure(run);
            sum += value.value_or(0);
            known += value ? 1 : 0;
        }
        return known > 0 ? std::optional(sum / known) : std::nullopt;
    }

    /// The kind of quantity that best says where its time went: a program without steps has no
    /// phases.
    [[nodiscard]] Quantity::Kind finest_kind() const {
        return runs[0].steps.empty() ? Quantity::Kind::activity : Quantity::Kind::phase;
    }

    [[nodiscard]] double iterations(const std::string& field) const {
        const Quantity quantity{Quantity::Kind::iterations, field};
        return aligned[0].contains(quantity) ? total(quantity) : 0;
    }
};

}  // namespace foamscope::analysis::compare
