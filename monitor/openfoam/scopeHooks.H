// Hooks that open and close scopes: OpenFOAM's profiling triggers, writing and mesh updates.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "comm/intercept/rebinder.h"
#include "format/records.h"

namespace Foam::foamScopeMonitor {

std::vector<foamscope::intercept::Hook> scopeHooks();

//- A hook for `symbol` if it is the update() of a dynamic mesh class, even a user's own
std::optional<foamscope::intercept::Hook> meshUpdateHook(const char* symbol);

bool hasBoundTriggers(const foamscope::intercept::Rebinder& rebinder);

//- While this is set, on the recorded thread, new triggers stay inactive
extern bool triggersMuted;

//- A scope for the life of this object, if the calling thread is being recorded
class OpenScope {
public:
    OpenScope(foamscope::format::ScopeKind kind, std::string_view name);
    ~OpenScope();
    OpenScope(const OpenScope&) = delete;
    OpenScope& operator=(const OpenScope&) = delete;
};

}  // namespace Foam::foamScopeMonitor
