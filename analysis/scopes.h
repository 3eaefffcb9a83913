// The scope tree with inclusive times, and its division into phases. All means over ranks.
#pragma once

#include <array>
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
    std::uint32_t scope = 0;  ///< Its index in Profile::scopes.
};

/// Depth first, costliest child first. Scopes that ran only during start-up are left out.
std::vector<ScopeRow> scope_tree_of(const Profile& profile);
/// The same for other sums of the profile's scopes, over so many ranks.
std::vector<ScopeRow> scope_tree_of(const std::vector<ScopeSums>& scopes, std::size_t rank_count);

std::string_view name_of(format::ScopeKind kind);

/// The names from the root's child down to `scope`, an index into Profile::scopes, such as
/// "p equation > p solver". They are the capture's text, and may hold anything.
std::string path_of(const Profile& profile, std::uint32_t scope);

/// The last part of path_of(): "p solver".
std::string scope_label(const Profile& profile, std::uint32_t scope);

/// Of a kind below format::phase_count; any other is taken for `other`.
std::string_view phase_id(format::ScopeKind phase);
std::string_view phase_title(format::ScopeKind phase);

/// The phase of each of Profile::scopes.
std::vector<format::ScopeKind> scope_phases_of(const Profile& profile);

/// One rank's time by phase, given the result of scope_phases_of().
std::array<Times, format::phase_count> phase_times_of(const Rank& rank,
                                                      const std::vector<format::ScopeKind>& phases);

struct Phase {
    std::string_view id;
    std::string_view title;
    Times time;
};

/// Costliest first. Each second is in exactly one phase.
std::vector<Phase> phases_of(const Profile& profile);
std::vector<Phase> phases_of(const Profile& profile, const Rank& rank);

}  // namespace foamscope::analysis
