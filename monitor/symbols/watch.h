// Follows an OpenFOAM program by the names of its functions, with none of its headers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "format/facts.h"
#include "monitor/core/monitor.h"

namespace foamscope::symbols {

/// Called on the program's main thread. None may throw.
struct Listener {
    void (*case_opens)();
    void (*meshing_begins)();
    /// Just before the time loop makes its function objects.
    void (*loop_nears)();
    /// Just after. If one of them is foamScope, neither this nor anything else follows.
    void (*loop_begins)();
    void (*step_ends)(std::vector<format::Cell> gauges);
};

/// Hooks OpenFOAM for the life of the process, if it is loaded. Call it once, on the main thread.
void watch_openfoam(const Listener& listener) noexcept;

bool is_watching() noexcept;

/// Scopes and solves go to this monitor, or with null nowhere.
void record_into(monitor::Monitor* monitor) noexcept;

/// The gauges of a step that the program has begun, and left without asking for another.
std::optional<std::vector<format::Cell>> take_open_step();

/// Tells the report that something is missing, and why. The sentence must be a literal.
void note_missing(const char* sentence) noexcept;

/// Keys of the `run` section. They become known as the program goes on.
format::Entries describe_openfoam();

/// Grows whenever describe_openfoam() has something new.
std::size_t description_revision() noexcept;

}  // namespace foamscope::symbols
