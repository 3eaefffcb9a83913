#include "analysis/scopes.h"

#include <algorithm>
#include <array>

#include "format/scope_names.h"

namespace foamscope::analysis {
namespace {

using format::ScopeKind;

struct KindNames {
    std::string_view kind;
    std::string_view phase_id;
    std::string_view phase_title;
};

// In the order of ScopeKind.
constexpr std::array<KindNames, 10> kind_names{{
    {"other", "assembly", "Assembly, models and the rest"},
    {"equation", "equation_setup", "Equation set-up and boundaries"},
    {"linear_solver", "linear_solvers", "Linear solvers"},
    {"mesh_update", "mesh_update", "Mesh update"},
    {"cloud", "clouds", "Particle clouds"},
    {"ami", "ami", "AMI"},
    {"function_object", "function_objects", "Function objects"},
    {"write", "writing", "Writing"},
    {"coarsest_level", {}, {}},
    {"user", {}, {}},
}};

std::size_t index_of(ScopeKind kind) {
    const auto index = static_cast<std::size_t>(kind);
    return index < kind_names.size() ? index : 0;
}

std::size_t phase_index_of(ScopeKind kind) {
    return index_of(kind) < format::phase_count ? index_of(kind) : 0;
}

// An equation, its solver and a function object may all be called "p".
std::string label_of(const format::Scope& scope) {
    switch (scope.kind) {
    case ScopeKind::equation:
        return scope.name + " equation";
    case ScopeKind::linear_solver:
        return scope.name + " solver";
    case ScopeKind::function_object:
        return scope.name == format::scope_name::function_objects ? scope.name
                                                                  : "function object " + scope.name;
    default:
        return scope.name;
    }
}

std::vector<Phase> costliest_first(const std::array<Times, format::phase_count>& times) {
    std::vector<Phase> phases;
    for (std::size_t index = 0; index < times.size(); ++index) {
        if (times[index].total_s() > 0) {
            phases.push_back(
                {kind_names[index].phase_id, kind_names[index].phase_title, times[index]});
        }
    }
    std::stable_sort(phases.begin(), phases.end(), [](const auto& a, const auto& b) {
        return a.time.total_s() > b.time.total_s();
    });
    return phases;
}

}  // namespace

std::string_view name_of(ScopeKind kind) { return kind_names[index_of(kind)].kind; }

std::vector<ScopeRow> scope_tree_of(const Profile& profile) {
    return scope_tree_of(profile.scopes, profile.ranks.size());
}

std::vector<ScopeRow> scope_tree_of(const std::vector<ScopeSums>& scopes, std::size_t rank_count) {
    if (rank_count == 0 || scopes.empty()) {
        return {};
    }
    const auto ranks = static_cast<double>(rank_count);
    std::vector<ScopeRow> nodes;
    nodes.reserve(scopes.size());
    for (const auto& sums : scopes) {
        nodes.push_back({sums.scope.name, sums.scope.kind, 0, 0,
                         static_cast<double>(sums.entries) / ranks, sums.self / ranks,
                         static_cast<double>(sums.mpi_calls) / ranks, sums.self / ranks,
                         static_cast<std::uint32_t>(nodes.size())});
    }
    std::vector<std::vector<std::size_t>> children(nodes.size());
    for (auto index = nodes.size() - 1; index > 0; --index) {
        const auto parent = scopes[index].scope.parent;
        nodes[parent].time += nodes[index].time;
        nodes[parent].mpi_calls += nodes[index].mpi_calls;
        if (nodes[index].entries > 0 || nodes[index].time.total_s() > 0) {
            children[parent].push_back(index);
        }
    }

    std::vector<ScopeRow> rows;
    for (std::vector<std::size_t> pending{0}; !pending.empty();) {
        const auto index = pending.back();
        pending.pop_back();
        auto& below = children[index];
        std::stable_sort(below.begin(), below.end(), [&](std::size_t a, std::size_t b) {
            return nodes[a].time.total_s() < nodes[b].time.total_s();
        });
        for (const auto child : below) {
            nodes[child].depth = nodes[index].depth + 1;
            nodes[child].parent = rows.size();
            pending.push_back(child);
        }
        rows.push_back(std::move(nodes[index]));
    }
    return rows;
}

std::string scope_label(const Profile& profile, std::uint32_t scope) {
    return scope < profile.scopes.size() ? label_of(profile.scopes[scope].scope) : "unknown";
}

std::string path_of(const Profile& profile, std::uint32_t scope) {
    auto path = scope_label(profile, scope);
    if (scope >= profile.scopes.size()) {
        return path;
    }
    for (auto above = profile.scopes[scope].scope.parent; above != 0;
         above = profile.scopes[above].scope.parent) {
        path.insert(0, label_of(profile.scopes[above].scope) + " > ");
    }
    return path;
}

std::string_view phase_id(ScopeKind phase) { return kind_names[phase_index_of(phase)].phase_id; }

std::string_view phase_title(ScopeKind phase) {
    return kind_names[phase_index_of(phase)].phase_title;
}

std::vector<ScopeKind> scope_phases_of(const Profile& profile) {
    std::vector<ScopeKind> phases;
    phases.reserve(profile.scopes.size());
    for (const auto& sums : profile.scopes) {
        phases.push_back(phases.empty() ? ScopeKind::other
                                        : phase_of(sums.scope.kind, phases[sums.scope.parent]));
    }
    return phases;
}

std::array<Times, format::phase_count> phase_times_of(const Rank& rank,
                                                      const std::vector<ScopeKind>& phases) {
    std::array<Times, format::phase_count> times{};
    for (std::size_t scope = 0; scope < std::min(rank.scopes.size(), phases.size()); ++scope) {
        times[phase_index_of(phases[scope])] += rank.scopes[scope];
    }
    return times;
}

std::vector<Phase> phases_of(const Profile& profile) {
    std::array<Times, format::phase_count> times{};
    const auto phases = scope_phases_of(profile);
    for (std::size_t scope = 0; scope < phases.size() && !profile.ranks.empty(); ++scope) {
        times[phase_index_of(phases[scope])] +=
            profile.scopes[scope].self / static_cast<double>(profile.ranks.size());
    }
    return costliest_first(times);
}

std::vector<Phase> phases_of(const Profile& profile, const Rank& rank) {
    return costliest_first(phase_times_of(rank, scope_phases_of(profile)));
}

}  // namespace foamscope::analysis
