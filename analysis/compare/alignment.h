// Cuts runs into pieces that did the same work, so that they can be held against each other.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/compare/run.h"

namespace foamscope::analysis::compare {

enum class Basis : std::uint8_t {
    step,   ///< The steps of one index.
    time,   ///< Spans of simulated time; a step that straddles two is shared out.
    order,  ///< The first step of each run, then the second, and so on.
    run     ///< One piece, the whole run.
};

std::string_view name_of(Basis basis);

struct Piece {
    double begin = 0;
    double end = 0;  ///< An index, a simulated time or a count, by the basis.
};

struct Alignment {
    Basis basis = Basis::run;
    std::vector<Piece> pieces;  ///< Those that every run has; at least one.
    std::vector<Series> runs;   ///< By piece. All have the same quantities.
};

/// Without a `basis`: steps if they fall on the same times, else simulated time. Runs that share
/// no step are taken in order. Throws std::runtime_error if the runs cannot be aligned.
Alignment align(std::span<const Run* const> runs, std::optional<Basis> basis);

}  // namespace foamscope::analysis::compare
