#include "analysis/log/iteration_cost.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace foamscope::analysis::logs {
namespace {

constexpr std::size_t most_fitted = 256;
constexpr double memory_steps = 32;
constexpr double fewest_fitted_steps = 8;
// The slope must be this many of its standard errors.
constexpr double certainty = 5;

using Products = std::array<std::array<double, 4>, 4>;

// Takes out of the later quantities what this one explains. False if nothing is left of itself.
bool eliminate(Products& sums, std::size_t pivot, double original) {
    if (!(sums[pivot][pivot] > 1e-6 * original)) {
        return false;
    }
    for (auto row = pivot + 1; row < sums.size(); ++row) {
        for (auto column = row; column < sums.size(); ++column) {
            sums[row][column] -= sums[pivot][row] * sums[pivot][column] / sums[pivot][pivot];
        }
    }
    return true;
}

}  // namespace

void IterationCost::add(double cpu_s, double solves, std::span<const double> iterations) {
    const bool is_first = !std::exchange(has_means_, true);
    const auto distance = [&](double value, double& mean) {
        mean = is_first ? value : mean + (value - mean) / memory_steps;
        return value - mean;
    };
    const Shared shared{distance(solves, means_[0]),
                        distance(std::reduce(iterations.begin(), iterations.end()), means_[1]),
                        distance(cpu_s, means_[2])};
    const auto add_products = [&](Shared& sums, double factor) {
        for (std::size_t index = 0; index < sums.size(); ++index) {
            sums[index] += factor * shared[index];
        }
    };
    for (std::size_t index = 0; index < shared.size(); ++index) {
        add_products(products_[index], shared[index]);
    }
    solvers_.resize(std::min(iterations.size(), most_fitted));
    for (std::size_t index = 0; index < solvers_.size(); ++index) {
        auto& solver = solvers_[index];
        const double own = distance(iterations[index], solver.mean);
        solver.square += own * own;
        add_products(solver.products, own);
    }
    steps_ += is_first ? 0 : 1;
}

std::optional<double> IterationCost::seconds(std::size_t solver) const {
    if (solver >= solvers_.size() || steps_ < fewest_fitted_steps) {
        return std::nullopt;
    }
    const auto& [mean, square, own] = solvers_[solver];
    const auto& [solves, all, time] = products_;
    // The upper triangle for: solves, the others' iterations, its own, and the time.
    Products sums{{{solves[0], solves[1] - own[0], own[0], solves[2]},
                   {0, all[1] - 2 * own[1] + square, own[1] - square, all[2] - own[2]},
                   {0, 0, square, own[2]},
                   {0, 0, 0, time[2]}}};
    eliminate(sums, 0, solves[0]);
    eliminate(sums, 1, all[1] / 1000);
    if (!eliminate(sums, 2, square)) {
        return std::nullopt;
    }
    const double slope = sums[2][3] / sums[2][2];
    const double error = std::sqrt(std::max(sums[3][3], 0.0) / (steps_ - 3) / sums[2][2]);
    return slope > certainty * error ? std::optional(slope) : std::nullopt;
}

}  // namespace foamscope::analysis::logs
