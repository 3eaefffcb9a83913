// The figures that every renderer shows, derived from a profile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

/// POP's metrics, from 0 to 1.
struct Efficiency {
    double parallel = 0;
    double load_balance = 0;
    double communication = 0;
    /// Taken from part of the run, or part of its ranks.
    bool estimated = false;
};

/// What was not measured is empty.
struct Overview {
    std::optional<std::uint64_t> steps;
    std::optional<std::uint64_t> cells;
    std::optional<std::uint64_t> parcels;
    std::optional<double> wall_s;     ///< Of the longest rank.
    std::optional<double> startup_s;  ///< Of the slowest rank.
    std::optional<Times> time;        ///< Mean over ranks.
    std::optional<Efficiency> efficiency;
};

Overview overview_of(const Profile& profile);

/// Counts are those of the log, which every rank shares; times are means over ranks.
struct EquationPart {
    format::Equation equation;
    Solves solves;
};

/// One field, over all the regions and solvers that it was solved with.
struct EquationRow {
    std::string field;
    std::string solver;  ///< Several are joined by ", ".
    Solves solves;       ///< Residuals only if there is one part.
    std::vector<EquationPart> parts;
};

/// Costliest first.
std::vector<EquationRow> equations_of(const Profile& profile);
/// The same for sums that are over the ranks already.
std::vector<EquationRow> equations_of(const std::map<format::Equation, Solves>& equations);

/// Costliest first.
std::vector<std::pair<std::string, CallSums>> calls_of(const Profile& profile);

/// Messages name ranks of MPI_COMM_WORLD, of which a coupled run's capture has only some.
std::map<std::uint32_t, std::uint32_t> ranks_by_world_rank(const Profile& profile);

}  // namespace foamscope::analysis
