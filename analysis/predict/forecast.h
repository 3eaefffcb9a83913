// "How many cores?", answered from one or more samples.
#pragma once

#include "analysis/predict/model.h"

namespace foamscope::analysis::predict {

inline constexpr std::uint32_t max_ranks = 1U << 20U;
/// One rank's efficiency is no yardstick for a mesh that gives each core of a host so many cells.
inline constexpr double cells_to_fill_core = 50'000;

/// What is empty is as in the first sample, or chosen to suit.
struct Question {
    std::vector<std::uint32_t> ranks;  ///< Each from 1 to max_ranks.
    std::optional<double> cells;
    std::optional<double> steps;
    std::optional<std::uint32_t> ranks_per_host;
    double least_efficiency = 0.7;
    Machines machines;
};

struct Row {
    Shape shape;
    Estimate estimate;
    double low_s = 0;  ///< Nine runs in ten should lie between these.
    double high_s = 0;
    double speedup = 0;  ///< Over the baseline, as is the efficiency.
    double efficiency = 0;
    double efficiency_factor = 1;  ///< Its range is from it divided by this, to it times this.
    /// In what it lies beyond the samples: "ranks", "cells", "steps", "hosts", "ranks_per_host",
    /// "machine".
    std::vector<std::string> extrapolated;

    [[nodiscard]] double time_s() const { return estimate.total_s(); }
    [[nodiscard]] double core_hours(double seconds) const { return seconds * shape.ranks / 3600; }
};

struct Forecast {
    std::vector<Sample> samples;
    Question question;  ///< With nothing left empty.
    std::uint32_t baseline_ranks = 1;
    std::vector<Row> rows;  ///< By rising ranks; at least one.
    /// The quickest row that has the least efficiency or, if none has, the most efficient.
    std::size_t recommended = 0;
    std::optional<std::size_t> recommended_on_one_host;
    std::vector<std::string> notes;  ///< What was assumed, and why it is extrapolating.
};

/// There must be a sample. Throws std::runtime_error if they are of different programs, or if
/// there are more ranks than cells.
Forecast forecast_of(std::vector<Sample> samples, Question question);

std::vector<std::string> extrapolations_of(const Forecast& forecast, const Shape& shape);
std::vector<std::string> caveats_of(const Forecast& forecast);

std::string render_json(const Forecast& forecast);
document::Document describe(const Forecast& forecast);

}  // namespace foamscope::analysis::predict
