#include "monitor/openfoam/triggerNames.H"

namespace Foam::foamScopeMonitor {

using foamscope::format::ScopeKind;

namespace {

bool takePrefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// "probes::execute" and "probes:write" are both "probes".
std::string_view withoutAction(std::string_view name) {
    name = name.substr(0, name.rfind(':'));
    name.remove_suffix(name.ends_with(':') ? 1 : 0);
    return name;
}

}  // namespace

std::optional<TriggerScope> scopeOfTrigger(std::string_view trigger) {
    // The first last as long as a solver object, not a solve; the second spans steps; the third
    // covers only the time dictionary. solverHooks and scopeHooks measure these better.
    if (trigger.starts_with("lduMatrix::") || trigger.starts_with("time.run()") ||
        trigger == "objectRegistry::writeObject") {
        return std::nullopt;
    }
    if (takePrefix(trigger, "fvMatrix::solve.")) {
        return TriggerScope{ScopeKind::equation, trigger};
    }
    if (takePrefix(trigger, "functionObject::")) {
        return TriggerScope{ScopeKind::function_object, withoutAction(trigger)};
    }
    if (trigger.starts_with("functionObjects")) {
        return TriggerScope{ScopeKind::function_object, "function objects"};
    }
    if (trigger == "mesh.update()") {
        return TriggerScope{ScopeKind::mesh_update, meshUpdateScopeName};
    }
    if (trigger == "cloud::solve") {
        return TriggerScope{ScopeKind::cloud, cloudScopeName};
    }
    if (trigger.starts_with("AMIInterpolation::") || trigger.starts_with("faceAreaWeightAMI")) {
        return TriggerScope{ScopeKind::ami, trigger};
    }
    return TriggerScope{ScopeKind::other, trigger};
}

}  // namespace Foam::foamScopeMonitor
