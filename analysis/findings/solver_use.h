// The costliest linear solves, each with the entries of fvSolution that govern it.
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/profile.h"

namespace foamscope::analysis::rules {

/// The fields of one region that share a solver and an entry, with that entry's "Final" twin.
struct SolverUse {
    /// What a log shows in place of the entries and the measured time.
    struct Logged {
        std::string entry;                   ///< The name that fvSolution knows the fields by: "U".
        bool has_cost = false;               ///< If so, it is an estimate.
        std::optional<std::uint32_t> limit;  ///< What seems to be maxIter.
        double decades = 0;                  ///< By which a solve lowers its residual, in the mean.
        bool passes_round_off = false;
    };

    std::string region;
    std::string solver;                           ///< As in the log: "DICPCG".
    std::vector<std::string> fields;              ///< Never empty.
    std::vector<const format::Entries*> entries;  ///< Of Profile::solvers; empty if none matches.
    Solves solves;                                ///< Summed over the fields.
    double cost_s = 0;                            ///< Its time, without waiting for other ranks.
    std::optional<Logged> logged = {};

    [[nodiscard]] bool has_cost() const { return !logged || logged->has_cost; }
    [[nodiscard]] double iterations_per_solve() const;
    /// From the first of the entries.
    [[nodiscard]] double setting(const std::string& keyword, double otherwise) const;
    /// Sets `keywords`, one to a line, in each of the entries.
    [[nodiscard]] Change change(std::string_view keywords) const;
};

/// Costliest first. `transfer_share` is the part of MPI time that is not waiting.
std::vector<SolverUse> solver_uses_of(const Profile& profile, double transfer_share);

/// Sets `keywords` in each of these entries of one region's solvers.
Change change_solvers(const std::vector<const format::Entries*>& entries, std::string_view region,
                      std::string_view keywords);

/// Sets `keywords` in all of a region's entries that use GAMG: the first of them to run builds the
/// levels for all.
Change change_gamg_levels(const Profile& profile, const SolverUse& use, std::string_view keywords);

/// A quicker way to the same tolerances.
struct BetterSolver {
    std::string name;
    std::string keywords;
    double time_left = 1;  ///< The share of its time that the solve would still take.
    std::string basis;
};

std::optional<BetterSolver> better_solver(const SolverUse& use);

/// Fills in all of `finding` but its evidence.
void advise_better_solver(const SolverUse& use, const BetterSolver& better, Finding& finding);

}  // namespace foamscope::analysis::rules
