// Which scopes OpenFOAM's triggers and functions stand for, and which of its settings are recorded.
// The function object shares these.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "format/records.h"

namespace foamscope::symbols {

inline constexpr std::string_view cloud_scope = "cloud";
inline constexpr std::string_view coarsest_level_scope = "coarsest level";
inline constexpr std::string_view mesh_update_scope = "mesh update";
inline constexpr std::string_view write_scope = "write";

inline constexpr std::initializer_list<const char*> algorithm_names{"SIMPLE", "PISO", "PIMPLE"};
inline constexpr std::initializer_list<const char*> function_keys{
    "type",         "enabled",       "region",   "executeControl", "executeInterval",
    "writeControl", "writeInterval", "timeStart"};

struct TriggerScope {
    format::ScopeKind kind;
    std::string_view name;  ///< May point into the trigger's name.
};

/// Nothing for a trigger that makes no useful scope.
std::optional<TriggerScope> scope_of_trigger(std::string_view trigger);

/// Matches the mangled name of Foam::<anything>FvMesh<anything>::update().
bool is_mesh_update(const char* symbol);

}  // namespace foamscope::symbols
