// What the files of hooks share.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "monitor/symbols/detour.h"
#include "monitor/symbols/layout.h"
#include "monitor/symbols/watch.h"

namespace foamscope::symbols {

struct Watch {
    Listener listener{};
    monitor::Monitor* monitor = nullptr;
    std::optional<Layout> layout;  ///< Looked for when the case opens.
    bool sees_steps = false;
    bool sees_meshes_end = false;
    bool sees_triggers_end = false;
    bool stands_aside = false;  ///< The function object records this run.
    std::size_t revision = 0;
};

extern constinit Watch watch;

/// Null unless what happens now is to be recorded.
monitor::Monitor* recording() noexcept;

bool function_object_is_recording() noexcept;

/// A program without steps may have no MPI call either to end its slices.
void end_slice_if_due() noexcept;

/// Makes the call inside a scope.
void make_in_scope(Call& call, format::ScopeKind kind, std::string_view name);

/// `name` is how a mangled name goes on after the namespace Foam; the parameters may follow.
struct Rule {
    std::string_view name;
    Detour detour;
};

std::span<const Rule> time_rules();
std::span<const Rule> mesh_rules();
std::span<const Rule> scope_rules();
std::span<const Rule> solver_rules();

/// For the solve() of any linear solver.
std::optional<Detour> detour_of_solve(std::string_view symbol);
void update_mesh(Call& call);

/// Of all meshes in memory.
std::optional<std::uint64_t> count_cells();

/// That of the equation that is being solved; empty for the default, or if none is known.
std::string_view current_region();

}  // namespace foamscope::symbols
