// The scope tree with inclusive times, and its division into phases. All means over ranks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

struct ScopeRow {
    std::string name;
    format::ScopeKind kind = format::ScopeKind::other;
    std::size_t depth = 0;
    std::size_t parent = 0;  ///< The index of its row; the root is its own.
    double entries = 0;
    Times time;  ///< With its children, as is mpi_calls.
    double mpi_calls = 0;
    Times self;
};

/// Depth first, costliest child first. Scopes that ran only during start-up are left out.
std::vector<ScopeRow> scope_tree_of(const Profile& profile);

std::string_view name_of(format::ScopeKind kind);

struct Phase {
    std::string_view id;
    std::string_view title;
    Times time;
};

/// Costliest first. Each second is in exactly one phase.
std::vector<Phase> phases_of(const Profile& profile);

}  // namespace foamscope::analysis
