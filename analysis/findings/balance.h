// How work is shared among the ranks: in all, by phase and over time.
#pragma once

#include "analysis/findings/numbers.h"
#include "analysis/profile.h"

namespace foamscope::analysis::rules {

/// If the capture has lost some of the rank's steps, its times are scaled up to the whole run.
struct RankWork {
    std::uint32_t number = 0;
    const Rank* rank = nullptr;
    std::array<Times, format::phase_count> phases{};
    /// Computing time without function objects, which have their own rule, as writing has.
    double work_s = 0;
    double cells = 0;  ///< The mean over the run; 0 if unknown.
    double scale = 1;

    [[nodiscard]] const Times& in(format::ScopeKind phase) const {
        return phases[static_cast<std::size_t>(phase)];
    }
    /// In these scopes, by their indices in rising order, without their children.
    [[nodiscard]] Times time_in(const std::vector<std::size_t>& scopes) const;
};

/// One column of the grid that all ranks have.
struct Period {
    std::size_t column = 0;
    double wall_s = 0;
    double function_share = 0;  ///< Of all the time in function objects.
    Spread work;
    Spread mpi;
    Spread cells;
    Spread parcels;

    [[nodiscard]] double work_of(const RankWork& rank) const;
};

struct Balance {
    std::vector<RankWork> ranks;  ///< Never empty. A Spread's `top` is an index into it.
    std::vector<Period> periods;  ///< Empty for a program without steps.
    Spread work;
    Spread cells;
    bool cells_change = false;

    /// Of the time outside MPI.
    [[nodiscard]] Spread busy_in(format::ScopeKind phase) const;
    /// What the phase adds to the run: the busiest rank's time, and the MPI time that all have.
    [[nodiscard]] double length_of(format::ScopeKind phase) const;
};

Balance balance_of(const Profile& profile, double wall_s, bool has_steps);

}  // namespace foamscope::analysis::rules
