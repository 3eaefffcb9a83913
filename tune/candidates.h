// What is worth trying next, by the findings on the best setup so far.
#pragma once

#include "analysis/diagnosis.h"
#include "tune/judge.h"

namespace foamscope::tune {

struct Candidate {
    Change change;
    double promise = 0;  ///< A guess at the share of the run that it may save. It sets the order.
    /// With the title, it tells whether this has been tried: the same change may fare differently
    /// on top of another solver.
    std::string context = {};
};

struct Situation {
    const Subject& subject;
    const Setup& setup;
    const Trial& trial;
    const analysis::Diagnosis& diagnosis;  ///< Of that trial.
    /// The extent of the cells' centres along each axis. Empty if the mesh cannot be cut anew.
    std::optional<std::array<double, 3>> extent;
    bool mesh_changes = false;
    /// The slots whose matrices have turned out to be of the other symmetry than was guessed.
    const std::set<std::string>& misjudged;

    /// The share of the run that this rule's findings could save.
    [[nodiscard]] double found(std::string_view id) const;
};

struct Candidates {
    std::vector<Candidate> open;
    std::vector<Candidate> in_force;     ///< Whatever beats them need not meet them again.
    std::map<Kind, std::string> closed;  ///< Why a kind cannot be tried.
};

Candidates candidates_for(const Situation& now);

/// Its parts.
void add_solver_candidates(const Situation& now, Candidates& candidates);
void add_mesh_candidates(const Situation& now, Candidates& candidates);
void add_run_candidates(const Situation& now, Candidates& candidates);

/// Splits `ranks` into a number of parts for each axis, so that the parts are most nearly cubes.
std::array<std::uint32_t, 3> split_evenly(std::uint32_t ranks, std::array<double, 3> extent);

}  // namespace foamscope::tune
