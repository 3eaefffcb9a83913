#include "analysis/view/step_waits.h"

#include <algorithm>

namespace foamscope::analysis::view {
namespace {

// Of a step's mean MPI time: differences far below this do not tell who came late.
constexpr double blur = 0.02;
constexpr double tiny_s = 1e-12;

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

struct StepWaits::Row {
    const std::vector<RankStep>* steps;
    double outside_s;  ///< MPI time that belongs to no step.
    const RankWaits* totals;
    Factors* factors;

    void for_each(auto visit) const {
        std::size_t column = 0;
        for (const auto& step : *steps) {
            if (step.is_recorded) {
                visit(column, seconds(step.mpi_ns));
            }
            ++column;
        }
        visit(column, outside_s);
    }
};

StepWaits::StepWaits(const History& history, const Diagnosis& diagnosis)
    : steps_(history.columns.size() + 1) {
    if (!diagnosis.waits) {
        return;
    }
    std::vector<Row> rows;
    for (const auto& [rank, steps] : history.ranks) {
        const auto totals = diagnosis.waits->ranks.find(rank);
        if (totals == diagnosis.waits->ranks.end()) {
            continue;
        }
        auto& row = rows.emplace_back(Row{&steps, 0, &totals->second, &ranks_[rank]});
        double outside_s = diagnosis.profile.ranks.at(rank).usage.time.mpi_s;
        for (const auto& step : steps) {
            outside_s -= seconds(step.mpi_ns);
        }
        row.outside_s = std::max(outside_s, 0.0);
        row.for_each([&](std::size_t column, double mpi_s) {
            auto& step = steps_[column];
            step.least_s = std::min(step.least_s, mpi_s);
            step.mean_s += mpi_s;
            ++step.ranks;
        });
    }
    for (auto& step : steps_) {
        step.mean_s = ratio(step.mean_s, step.ranks);
    }
    for (const auto& row : rows) {
        fit_waits(row);
    }
    fit_blame(rows);
}

void StepWaits::fit_waits(const Row& row) {
    double least_s = 0;
    double excess_s = 0;
    row.for_each([&](std::size_t column, double mpi_s) {
        least_s += steps_[column].least_s;
        excess_s += mpi_s - steps_[column].least_s;
    });
    const double in_excess_s = std::min(row.totals->wait_s, excess_s);
    row.factors->of_excess = ratio(in_excess_s, excess_s);
    row.factors->of_least = std::min(ratio(row.totals->wait_s - in_excess_s, least_s), 1.0);
    row.for_each([&](std::size_t column, double mpi_s) {
        steps_[column].wait_s += wait_s(*row.factors, column, mpi_s);
    });
}

// Iterative proportional fitting. It ends with the ranks, whose totals are therefore exact.
void StepWaits::fit_blame(const std::vector<Row>& rows) {
    constexpr std::size_t most_visits = 20'000'000;
    const auto rounds =
        std::clamp<std::size_t>(most_visits / (1 + rows.size() * steps_.size()), 3, 50);
    std::vector<double> blamed_s;
    for (std::size_t round = 0; round < rounds; ++round) {
        for (std::size_t column = 0; column < blamed_s.size(); ++column) {
            auto& step = steps_[column];
            step.of_blame *= std::clamp(ratio(step.wait_s, blamed_s[column]), 1e-3, 1e3);
        }
        blamed_s.assign(steps_.size(), 0);
        for (const auto& row : rows) {
            double all_s = 0;
            row.for_each([&](std::size_t column, double mpi_s) {
                all_s += caused_s({.of_blame = 1}, column, mpi_s);
            });
            row.factors->of_blame = ratio(row.totals->caused_s, all_s);
            row.for_each([&](std::size_t column, double mpi_s) {
                blamed_s[column] += caused_s(*row.factors, column, mpi_s);
            });
        }
    }
}

const StepWaits::Factors* StepWaits::factors_of(std::uint32_t rank) const {
    const auto found = ranks_.find(rank);
    return found == ranks_.end() ? nullptr : &found->second;
}

double StepWaits::wait_s(const Factors& rank, std::size_t column, double mpi_s) const {
    const double least_s = steps_[column].least_s;
    return std::min(rank.of_excess * (mpi_s - least_s) + rank.of_least * least_s, mpi_s);
}

double StepWaits::caused_s(const Factors& rank, std::size_t column, double mpi_s) const {
    const auto& step = steps_[column];
    const double blur_s = blur * step.mean_s + tiny_s;
    const double lateness = (step.least_s + blur_s) / (mpi_s + blur_s);
    return rank.of_blame * step.of_blame * blur_s * lateness * lateness;
}

}  // namespace foamscope::analysis::view
