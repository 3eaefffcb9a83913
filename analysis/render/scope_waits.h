// The waits, arranged by the scopes and equations that a reader knows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/scopes.h"
#include "analysis/trace/waits.h"

namespace foamscope::analysis {

/// The sum over ranks.
inline double all_waiting_s(const Waits& waits) {
    return waits.wait_s * static_cast<double>(waits.ranks.size());
}

/// The equation that a scope is part of, or empty. A linear solver that runs outside any equation
/// stands for one.
std::string equation_of(const Profile& profile, std::uint32_t index);

/// For each of `rows`, from scope_tree_of: its waits with its children's, all as means over ranks
/// but for the critical path.
std::vector<ScopeWaits> waits_of_rows(const Profile& profile, const Waits& waits,
                                      const std::vector<ScopeRow>& rows);

/// The mean rank's waiting, by the id of a Phase.
std::map<std::string_view, double> waits_by_phase(const Profile& profile, const Waits& waits);

struct EquationWaits {
    std::string equation;
    ScopeWaits sums;  ///< With the scopes inside it.
    /// Of the largest wait states: the rank that was waited for longest in this equation.
    std::optional<std::uint32_t> culprit;
};

/// Longest wait first.
std::vector<EquationWaits> waits_by_equation(const Profile& profile, const Waits& waits);

/// The mean time in GAMG's coarsest level, by the field solved; empty if it was never entered.
std::map<std::string, Times> coarsest_levels(const std::vector<ScopeRow>& rows);

}  // namespace foamscope::analysis
