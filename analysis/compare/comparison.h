// All that is known of several runs side by side: the one input of every form of the report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/alignment.h"
#include "analysis/compare/difference.h"
#include "analysis/compare/scaling.h"
#include "analysis/compare/setup.h"

namespace foamscope::analysis::compare {

/// What is empty is told from the runs. Noise and limit are shares.
struct Options {
    std::optional<Basis> basis = {};
    std::optional<ScalingKind> scaling = {};
    std::optional<double> noise = {};
    std::optional<double> limit = {};
};

struct Comparison {
    std::vector<Side> sides;  ///< The first is the baseline.
    Basis basis = Basis::run;
    std::vector<Piece> pieces;
    std::vector<Setting> settings;        ///< That differ; a value for each side.
    std::vector<Difference> differences;  ///< Of each later side from the first.
    std::optional<Scaling> scaling;       ///< If the sides differ in their ranks.
    std::optional<double> limit = {};
    std::vector<std::string> warnings;

    /// Of more than two rank counts.
    [[nodiscard]] bool is_study() const { return scaling && sides.size() > 2; }
    [[nodiscard]] bool fails() const;
};

/// Each run is a side, unless there are more than two runs and several rank counts: then each
/// rank count is, the fewest first.
std::vector<std::vector<Run>> sides_of(std::vector<Run> runs);

/// Takes at least two sides, each with its repeats. Throws std::runtime_error, with a message for
/// the user, if they cannot be compared.
Comparison compare_sides(std::vector<std::vector<Run>> sides, const Options& options,
                         const Progress& progress = {});

}  // namespace foamscope::analysis::compare
