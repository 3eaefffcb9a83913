// Turns the names of OpenFOAM's profiling triggers into scopes.
#pragma once

#include <optional>
#include <string_view>

#include "format/records.h"

namespace Foam::foamScopeMonitor {

inline constexpr std::string_view executeTriggerName = "functionObjects.execute()";
inline constexpr std::string_view endTriggerName = "functionObjects.end()";

inline constexpr std::string_view cloudScopeName = "cloud";
inline constexpr std::string_view meshUpdateScopeName = "mesh update";
inline constexpr std::string_view writeScopeName = "write";

struct TriggerScope {
    foamscope::format::ScopeKind kind;
    std::string_view name;  ///< May point into the trigger's name.
};

//- Nothing for a trigger that makes no useful scope
std::optional<TriggerScope> scopeOfTrigger(std::string_view trigger);

}  // namespace Foam::foamScopeMonitor
