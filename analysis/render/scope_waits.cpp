#include "analysis/render/scope_waits.h"

#include <algorithm>

namespace foamscope::analysis {
namespace {

using format::ScopeKind;

void add(ScopeWaits& sums, const ScopeWaits& more) {
    sums.wait_s += more.wait_s;
    sums.caused_s += more.caused_s;
    sums.critical_path_s += more.critical_path_s;
}

}  // namespace

std::string equation_of(const Profile& profile, std::uint32_t index) {
    std::string solver;
    for (; index > 0 && index < profile.scopes.size(); index = profile.scopes[index].scope.parent) {
        const auto& scope = profile.scopes[index].scope;
        if (scope.kind == ScopeKind::equation) {
            return scope.name;
        }
        if (scope.kind == ScopeKind::linear_solver) {
            solver = scope.name;
        }
    }
    return solver;
}

std::vector<ScopeWaits> waits_of_rows(const Profile& profile, const Waits& waits,
                                      const std::vector<ScopeRow>& rows) {
    auto inclusive = waits.scopes;
    inclusive.resize(std::max<std::size_t>(profile.scopes.size(), 1));
    for (auto index = static_cast<std::uint32_t>(inclusive.size()) - 1; index > 0; --index) {
        add(inclusive[profile.scopes[index].scope.parent], inclusive[index]);
    }
    const auto ranks = static_cast<double>(std::max<std::size_t>(waits.ranks.size(), 1));
    std::vector<ScopeWaits> means;
    for (const auto& row : rows) {
        const auto& sums = inclusive[row.scope];
        means.push_back({sums.wait_s / ranks, sums.caused_s / ranks, sums.critical_path_s});
    }
    return means;
}

std::map<std::string_view, double> waits_by_phase(const Profile& profile, const Waits& waits) {
    const auto ranks = static_cast<double>(std::max<std::size_t>(waits.ranks.size(), 1));
    std::map<std::string_view, double> wait_s;
    const auto phases = scope_phases_of(profile);
    for (std::size_t index = 0; index < waits.scopes.size(); ++index) {
        wait_s[phase_id(phases.at(index))] += waits.scopes[index].wait_s / ranks;
    }
    return wait_s;
}

std::vector<EquationWaits> waits_by_equation(const Profile& profile, const Waits& waits) {
    std::map<std::string, ScopeWaits> sums;
    for (std::uint32_t index = 0; index < waits.scopes.size(); ++index) {
        add(sums[equation_of(profile, index)], waits.scopes[index]);
    }
    sums.erase("");
    std::map<std::string, std::map<std::uint32_t, double>> waited_for;
    for (const auto& state : waits.states) {
        waited_for[equation_of(profile, state.scope)][state.culprit] += state.time_s;
    }
    std::vector<EquationWaits> rows;
    for (const auto& [equation, waited] : sums) {
        const auto& culprits = waited_for[equation];
        const auto worst = std::max_element(culprits.begin(), culprits.end(),
                                            [](auto a, auto b) { return a.second < b.second; });
        rows.push_back({equation, waited,
                        worst == culprits.end() ? std::nullopt : std::optional(worst->first)});
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const auto& a, const auto& b) { return a.sums.wait_s > b.sums.wait_s; });
    return rows;
}

std::map<std::string, Times> coarsest_levels(const std::vector<ScopeRow>& rows) {
    std::map<std::string, Times> times;
    for (const auto& row : rows) {
        // A coarsest level's own solver may be GAMG again.
        bool is_outermost = row.kind == ScopeKind::coarsest_level;
        for (auto above = row.parent; is_outermost && above > 0; above = rows[above].parent) {
            is_outermost = rows[above].kind != ScopeKind::coarsest_level;
        }
        if (is_outermost) {
            times[rows[row.parent].name] += row.time;
        }
    }
    return times;
}

}  // namespace foamscope::analysis
