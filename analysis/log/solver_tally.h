// Sums the "Solving for" lines, step by step.
#pragma once

#include <unordered_map>

#include "analysis/log/iteration_cost.h"
#include "analysis/log/log.h"
#include "analysis/log/syntax.h"

namespace foamscope::analysis::logs {

class SolverTally {
public:
    /// Adds to the step under way. Throws Refused past the limit on equations.
    void add(const line::Solve& solve);
    [[nodiscard]] bool has_solves() const { return !solved_.empty(); }
    [[nodiscard]] std::uint32_t step_iterations() const;
    [[nodiscard]] std::map<format::Equation, Solves> step_equations() const;

    /// Each step ends in one of these. `cpu_s` is given if it is this step's alone.
    void keep_step(std::optional<double> cpu_s);
    void drop_step();

    /// Sets the log's equations and solvers, once its clocks are settled.
    void move_to(Log& log);

private:
    /// The solves that took one number of iterations.
    struct Pile {
        std::uint64_t solves = 0;
        std::uint64_t unconverged = 0;
    };

    struct Sums {
        Solves solves;
        std::uint32_t most = 0;
        std::array<Pile, 3> piles{};  ///< At `most`, and one and two below it.
        double halvings = 0;
        std::uint64_t with_fall = 0;
        std::uint64_t below_round_off = 0;

        void add(const Sums& more);
        [[nodiscard]] bool piles_up() const;
    };

    struct Entry {
        format::Equation equation;
        std::size_t solver = 0;  ///< An index into solvers_.
        Sums kept = {};
        Sums step = {};
    };

    std::size_t index_of(const line::Solve& solve);

    std::vector<Entry> entries_;
    std::unordered_map<std::string, std::size_t> indices_;
    std::string key_;
    std::vector<std::size_t> solved_;  ///< The entries that the step under way has.
    std::vector<LoggedSolver> solvers_;
    std::vector<double> iterations_;  ///< Of each of those, in the step under way.
    IterationCost cost_;
};

}  // namespace foamscope::analysis::logs
