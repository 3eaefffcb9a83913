#include "analysis/log/solver_tally.h"

#include <algorithm>

#include "analysis/findings/numbers.h"
#include "analysis/log/lines.h"
#include "analysis/record_view.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::logs {
namespace {

constexpr std::size_t most_equations = 4096;

// "U" for "Ux", "R" for "Rxy", "U.air" for "U.airx" and for "Ux.air".
std::string entry_of(std::string field) {
    const auto is_axis = [&](std::size_t index) {
        return field[index] >= 'x' && field[index] <= 'z';
    };
    if (field.size() > 3 && field[0] == 'U' && field[2] == '.' && is_axis(1)) {
        return field.erase(1, 1);
    }
    for (int letter = 0; letter < 2 && field.size() > 1 && is_axis(field.size() - 1); ++letter) {
        field.pop_back();
    }
    return field;
}

}  // namespace

void SolverTally::Sums::add(const Sums& more) {
    append(solves, more.solves);
    const auto top = std::max(most, more.most);
    std::array<Pile, 3> both{};
    for (const Sums* sums : {static_cast<const Sums*>(this), &more}) {
        const std::size_t shift = top - sums->most;
        for (auto index = shift; index < both.size(); ++index) {
            both[index].solves += sums->piles[index - shift].solves;
            both[index].unconverged += sums->piles[index - shift].unconverged;
        }
    }
    most = top;
    piles = both;
    halvings += more.halvings;
    with_fall += more.with_fall;
    below_round_off += more.below_round_off;
}

// A log does not give maxIter. Solves that converge spread over the counts near their highest.
bool SolverTally::Sums::piles_up() const {
    const auto& top = piles[0];
    // Older versions stop one iteration late.
    if (most == 1000 || most == 1001) {
        return true;
    }
    const bool is_round = (most >= 10 && most % 5 == 0) || (most > 50 && most % 50 == 1);
    const bool stands_out = top.solves >= 5 + 5 * (piles[1].solves + piles[2].solves);
    return stands_out && (is_round || (most >= 2 && 2 * top.unconverged > top.solves));
}

std::size_t SolverTally::index_of(const line::Solve& solve) {
    key_.assign(solve.region).append(" ").append(solve.solver).append(" ").append(solve.field);
    if (const auto known = indices_.find(key_); known != indices_.end()) {
        return known->second;
    }
    if (entries_.size() == most_equations) {
        throw Refused("it has over " + count(most_equations) +
                      " equations (regions, fields and solvers), which is the limit");
    }
    const format::Equation equation{std::string(solve.region), std::string(solve.field),
                                    std::string(solve.solver)};
    const auto entry = entry_of(equation.field);
    const auto solver = std::ranges::find_if(solvers_, [&](const LoggedSolver& other) {
        return other.entry == entry && other.region == equation.region &&
               other.solver == equation.solver;
    });
    entries_.push_back({equation, static_cast<std::size_t>(solver - solvers_.begin())});
    if (solver == solvers_.end()) {
        solvers_.push_back({equation.region, equation.solver, entry});
        iterations_.push_back(0);
    }
    return indices_[key_] = entries_.size() - 1;
}

void SolverTally::add(const line::Solve& solve) {
    const double initial = solve.initial_residual.value_or(0);
    const double final = solve.final_residual.value_or(0);
    Sums one{.solves = {.solves = 1,
                        .iterations = solve.iterations,
                        .initial_residual = solve.initial_residual,
                        .final_residual = solve.final_residual},
             .most = solve.iterations};
    // No usual tolerance or relTol is met by such a solve.
    one.piles[0] = {1, final > 1e-4 && final > 0.2 * initial ? 1U : 0U};
    if (solve.iterations > 0 && std::isnormal(initial) && std::isnormal(final)) {
        one.halvings = std::ilogb(initial) - std::ilogb(final);
        one.with_fall = 1;
        one.below_round_off = solve.iterations >= 10 && final < 1e-13 ? 1 : 0;
    }
    const auto index = index_of(solve);
    auto& entry = entries_[index];
    if (entry.step.solves.solves == 0) {
        solved_.push_back(index);
    }
    entry.step.add(one);
    iterations_[entry.solver] += solve.iterations;
}

std::uint32_t SolverTally::step_iterations() const {
    std::uint64_t sum = 0;
    for (const auto index : solved_) {
        sum += entries_[index].step.solves.iterations;
    }
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(sum, UINT32_MAX));
}

std::map<format::Equation, Solves> SolverTally::step_equations() const {
    std::map<format::Equation, Solves> equations;
    for (const auto index : solved_) {
        equations[entries_[index].equation] = entries_[index].step.solves;
    }
    return equations;
}

void SolverTally::keep_step(std::optional<double> cpu_s) {
    double solves = 0;
    for (const auto index : solved_) {
        entries_[index].kept.add(entries_[index].step);
        solves += static_cast<double>(entries_[index].step.solves.solves);
    }
    if (cpu_s) {
        cost_.add(*cpu_s, solves, iterations_);
    } else {
        cost_.restart();
    }
    drop_step();
}

void SolverTally::drop_step() {
    for (const auto index : solved_) {
        entries_[index].step = {};
        iterations_[entries_[index].solver] = 0;
    }
    solved_.clear();
}

void SolverTally::move_to(Log& log) {
    std::vector<Sums> totals(solvers_.size());
    for (auto& [equation, index, kept, step] : entries_) {
        if (kept.solves.solves == 0) {
            continue;
        }
        auto& solver = solvers_[index];
        if (kept.piles_up()) {
            kept.solves.limit_hits = kept.piles[0].solves;
            solver.limit = std::max(solver.limit.value_or(0), kept.most);
        }
        log.equations[equation] = kept.solves;
        solver.fields.push_back(equation.field);
        totals[index].add(kept);
    }
    const double cpu_s = log.sum(&LoggedRun::cpu_s);
    for (std::size_t index = 0; index < solvers_.size(); ++index) {
        auto& solver = solvers_[index];
        const auto& total = totals[index];
        if (solver.fields.empty()) {
            continue;
        }
        // A name such as "humidity" only looks like a component.
        solver.entry = solver.fields.size() == 1 ? solver.fields[0] : solver.entry;
        solver.solves = total.solves;
        solver.decades = rules::ratio(total.halvings, total.with_fall) * std::log10(2);
        solver.passes_round_off = 3 * total.below_round_off >= total.solves.solves;
        const double fitted_s =
            cost_.seconds(index).value_or(0) * static_cast<double>(total.solves.iterations);
        // A fit that claims far more than the whole run has found something else.
        if (fitted_s > 0 && fitted_s < 1.25 * cpu_s) {
            solver.cpu_s = std::min(fitted_s, cpu_s);
        }
        log.solvers.push_back(std::move(solver));
    }
    std::ranges::stable_sort(log.solvers, std::greater{}, [](const LoggedSolver& solver) {
        return std::pair(solver.cpu_s, solver.solves.iterations);
    });
}

}  // namespace foamscope::analysis::logs
