// One thing that the tuner may do to a case or to its command.
#pragma once

#include <array>
#include <memory>

#include "tune/expansion.h"
#include "tune/process.h"
#include "tune/workspace.h"

namespace foamscope::tune {

enum class Kind : std::uint8_t {
    solver,
    gamg,
    renumber,
    decomposition,
    communication,
    binding,
    write,
    memory,
    collectives,
    transport,
    placement
};

inline constexpr std::array<std::string_view, 11> kind_names{
    "solver", "gamg",   "renumber",    "decomposition", "communication", "binding",
    "write",  "memory", "collectives", "transport",     "placement"};

constexpr std::string_view name_of(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }

/// What has to be done to the mesh, once the settings are in place.
enum class MeshStep : std::uint8_t { none, renumber, decompose, weigh, remap };

struct Change {
    Kind kind = Kind::solver;
    /// A change replaces those of its slot, and of the slots below it: "a" replaces "a/b".
    std::string slot;
    std::string title;
    std::vector<Setting> settings = {};
    MeshStep step = MeshStep::none;
    Words flags = {};     ///< For the launcher.
    Words wrapper = {};   ///< Before the solver.
    Words commands = {};  ///< Lines for a shell that repeat the step.
    double trial_speedup = 1;

    [[nodiscard]] bool is_of_solvers() const { return kind == Kind::solver || kind == Kind::gamg; }
};

/// Changes, in the order of their making, and a copy of the case that has had their mesh steps.
struct Setup {
    std::vector<Change> history;
    std::shared_ptr<Workspace> workspace;

    /// Those that no later one has replaced.
    [[nodiscard]] std::vector<Change> changes() const;
    [[nodiscard]] bool has_mesh_steps() const;
    [[nodiscard]] std::vector<Setting> settings() const;
    [[nodiscard]] Words flags() const;
    [[nodiscard]] Words wrapper() const;
};

}  // namespace foamscope::tune
