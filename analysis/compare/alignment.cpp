#include "analysis/compare/alignment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace foamscope::analysis::compare {
namespace {

using Runs = std::span<const Run* const>;
using Pieces = std::vector<Piece>;

// Empty if the run goes back on this axis, as an optimisation's cycles may.
Pieces steps_on(Basis axis, const Run& run) {
    Pieces steps;
    for (const auto& step : run.steps) {
        const auto number = axis == Basis::step ? static_cast<double>(step.index)
                                                : static_cast<double>(steps.size() + 1);
        const auto piece =
            axis == Basis::time ? Piece{step.begin, step.end} : Piece{number - 1, number};
        if (piece.end < piece.begin || (!steps.empty() && piece.begin < steps.back().end)) {
            return {};
        }
        steps.push_back(piece);
    }
    return steps;
}

// Calls visit(piece, step, length) for each that overlap. Both lists are in order.
void for_each_overlap(const Pieces& pieces, const Pieces& steps, auto visit) {
    for (std::size_t piece = 0, step = 0; piece < pieces.size() && step < steps.size();) {
        const double length = std::min(pieces[piece].end, steps[step].end) -
                              std::max(pieces[piece].begin, steps[step].begin);
        if (length > 0) {
            visit(piece, step, length);
        }
        ++(pieces[piece].end < steps[step].end ? piece : step);
    }
}

Pieces covered_by(const Pieces& steps, const Pieces& pieces) {
    std::vector<double> lengths(pieces.size());
    for_each_overlap(pieces, steps, [&](std::size_t piece, std::size_t, double length) {
        lengths[piece] += length;
    });
    Pieces covered;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        // Sums of time steps differ in their last digits.
        if (lengths[piece] > 0.999 * (pieces[piece].end - pieces[piece].begin)) {
            covered.push_back(pieces[piece]);
        }
    }
    return covered;
}

// The steps of the coarsest run, since finer pieces would only repeat its measurements.
Pieces common_pieces(Runs runs, Basis axis) {
    std::vector<Pieces> all;
    for (const auto* run : runs) {
        all.push_back(steps_on(axis, *run));
    }
    Pieces fewest;
    for (auto pieces : all) {
        for (const auto& steps : all) {
            pieces = covered_by(steps, pieces);
        }
        if (!pieces.empty() && (fewest.empty() || pieces.size() < fewest.size())) {
            fewest = std::move(pieces);
        }
    }
    return fewest;
}

bool have_same_times(Runs runs) {
    const auto& first = *runs[0];
    bool same = true;
    for (const auto* run : runs) {
        for_each_overlap(steps_on(Basis::step, first), steps_on(Basis::step, *run),
                         [&](std::size_t one, std::size_t other, double) {
                             const double time = first.steps[one].end;
                             same &=
                                 std::abs(run->steps[other].end - time) <= 1e-9 * std::abs(time);
                         });
    }
    return same;
}

Series series_over(const Pieces& pieces, Basis axis, const Run& run) {
    const auto steps = steps_on(axis, run);
    Series series;
    for (const auto& entry : run.by_step) {
        auto& sums = series[entry.first];
        sums.resize(pieces.size());
        for_each_overlap(pieces, steps, [&](std::size_t piece, std::size_t step, double length) {
            sums[piece] += entry.second[step] * length / (steps[step].end - steps[step].begin);
        });
    }
    return series;
}

std::pair<Basis, Pieces> pieces_of(Runs runs, std::optional<Basis> basis) {
    const auto stepless =
        std::find_if(runs.begin(), runs.end(), [](const Run* run) { return run->steps.empty(); });
    const bool any_has_steps =
        std::any_of(runs.begin(), runs.end(), [](const Run* run) { return !run->steps.empty(); });
    if (basis == Basis::run || (!basis && !any_has_steps)) {
        return {Basis::run, {{0, 1}}};
    }
    if (stepless != runs.end()) {
        throw std::runtime_error((*stepless)->name +
                                 ": the capture has no time steps; --per run compares whole runs");
    }
    if (basis == Basis::step || (!basis && have_same_times(runs))) {
        if (auto pieces = common_pieces(runs, Basis::step); !pieces.empty()) {
            return {Basis::step, std::move(pieces)};
        }
    }
    if (!basis || basis == Basis::time) {
        if (auto pieces = common_pieces(runs, Basis::time); !pieces.empty()) {
            return {Basis::time, std::move(pieces)};
        }
    }
    if (basis == Basis::time) {
        throw std::runtime_error("--per time: the runs have no simulated time in common");
    }
    return {Basis::order, common_pieces(runs, Basis::order)};
}

}  // namespace

std::string_view name_of(Basis basis) {
    constexpr std::array<std::string_view, 4> names{"step", "time", "order", "run"};
    return names.at(static_cast<std::size_t>(basis));
}

Alignment align(Runs runs, std::optional<Basis> basis) {
    Alignment aligned;
    std::tie(aligned.basis, aligned.pieces) = pieces_of(runs, basis);
    for (const auto* run : runs) {
        aligned.runs.push_back(aligned.basis == Basis::run
                                   ? run->whole
                                   : series_over(aligned.pieces, aligned.basis, *run));
    }
    auto& first = aligned.runs[0];
    for (const auto& series : aligned.runs) {
        for (const auto& [quantity, values] : series) {
            first.try_emplace(quantity, values.size());
        }
    }
    for (auto& series : aligned.runs) {
        for (const auto& [quantity, values] : first) {
            series.try_emplace(quantity, values.size());
        }
    }
    return aligned;
}

}  // namespace foamscope::analysis::compare
