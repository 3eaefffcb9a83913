#include "monitor/symbols/names.h"

#include <cstring>

#include "format/scope_names.h"

namespace foamscope::symbols {

using format::ScopeKind;

namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// "probes::execute" and "probes:write" are both "probes".
std::string_view without_action(std::string_view name) {
    name = name.substr(0, name.rfind(':'));
    name.remove_suffix(name.ends_with(':') ? 1 : 0);
    return name;
}

}  // namespace

std::optional<TriggerScope> scope_of_trigger(std::string_view trigger) {
    // The first last as long as a solver object, not a solve; the second spans steps; the third
    // covers only the time dictionary. Hooks of their own measure these better.
    if (trigger.starts_with("lduMatrix::") || trigger.starts_with("time.run()") ||
        trigger == "objectRegistry::writeObject") {
        return std::nullopt;
    }
    if (take_prefix(trigger, "fvMatrix::solve.")) {
        return TriggerScope{ScopeKind::equation, trigger};
    }
    if (take_prefix(trigger, "functionObject::")) {
        return TriggerScope{ScopeKind::function_object, without_action(trigger)};
    }
    if (trigger.starts_with("functionObjects")) {
        return TriggerScope{ScopeKind::function_object, format::scope_name::function_objects};
    }
    if (trigger == "mesh.update()") {
        return TriggerScope{ScopeKind::mesh_update, mesh_update_scope};
    }
    if (trigger == "cloud::solve") {
        return TriggerScope{ScopeKind::cloud, cloud_scope};
    }
    if (trigger.starts_with("AMIInterpolation::") || trigger.starts_with("faceAreaWeightAMI")) {
        return TriggerScope{ScopeKind::ami, trigger};
    }
    return TriggerScope{ScopeKind::other, trigger};
}

bool is_mesh_update(const char* symbol) {
    constexpr std::string_view lead = "_ZN4Foam";
    if (std::strncmp(symbol, lead.data(), lead.size()) != 0) {
        return false;
    }
    const char* name = symbol + lead.size();
    std::size_t length = 0;
    for (; *name >= '0' && *name <= '9'; ++name) {
        length = length * 10 + static_cast<std::size_t>(*name - '0');
    }
    return strnlen(name, length) == length && std::strcmp(name + length, "6updateEv") == 0 &&
           std::string_view(name, length).find("FvMesh") != std::string_view::npos;
}

}  // namespace foamscope::symbols
