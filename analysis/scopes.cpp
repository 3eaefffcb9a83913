#include "analysis/scopes.h"

#include <algorithm>
#include <array>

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

}  // namespace

std::string_view name_of(ScopeKind kind) { return kind_names[index_of(kind)].kind; }

std::vector<ScopeRow> scope_tree_of(const Profile& profile) {
    if (profile.ranks.empty() || profile.scopes.empty()) {
        return {};
    }
    const auto ranks = static_cast<double>(profile.ranks.size());
    std::vector<ScopeRow> nodes;
    for (const auto& sums : profile.scopes) {
        nodes.push_back({sums.scope.name, sums.scope.kind, 0, 0,
                         static_cast<double>(sums.entries) / ranks, sums.self / ranks,
                         static_cast<double>(sums.mpi_calls) / ranks, sums.self / ranks});
    }
    std::vector<std::vector<std::size_t>> children(nodes.size());
    for (auto index = nodes.size() - 1; index > 0; --index) {
        const auto parent = profile.scopes[index].scope.parent;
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

std::vector<Phase> phases_of(const Profile& profile) {
    std::array<Times, format::phase_count> times{};
    std::vector<ScopeKind> phase_of_row;
    for (const auto& row : scope_tree_of(profile)) {
        phase_of_row.push_back(row.depth == 0 ? ScopeKind::other
                                              : phase_of(row.kind, phase_of_row[row.parent]));
        times[index_of(phase_of_row.back())] += row.self;
    }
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

}  // namespace foamscope::analysis
