#include "monitor/openfoam/scopeHooks.H"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "monitor/openfoam/Session.H"
#include "monitor/openfoam/previous.H"
#include "monitor/openfoam/versions.H"
#include "monitor/symbols/names.h"
#include "profilingTrigger.H"

namespace Foam::foamScopeMonitor {

using foamscope::format::ScopeKind;
using foamscope::intercept::Hook;

bool triggersMuted = false;

namespace {

constexpr const char* destructorSymbol = "_ZN4Foam16profilingTriggerD1Ev";

// AMI has triggers for each pair of faces, which would cost more than the work inside them.
bool wantsTriggers(Session* session) {
    return session != nullptr && !session->monitor().is_inside(ScopeKind::ami);
}

bool triggerPossible() {
    Session* session = Session::current();
    if (session != nullptr && triggersMuted) {
        return false;
    }
    return wantsTriggers(session) || previous<triggerPossible>();
}

// With OpenFOAM's own profiling off, the original does nothing.
template <class Name>
void triggerNamed(void* trigger, Name name) {
    Session* session = Session::current();
    if (!version::triggersAreEntered && session != nullptr && triggersMuted) {
        new (trigger) profilingTrigger;
        return;
    }
    previous<triggerNamed<Name>>(trigger, name);
    if (wantsTriggers(session)) {
        session->triggerEntered(trigger, name);
    }
}

template <class Name>
Hook namingHook(const version::Member<Name>& member) {
    return hookFor<triggerNamed<Name>>(member.symbol);
}

// The hooks by which a trigger is seen to begin.
std::vector<Hook> triggerHooks() {
    return {namingHook(version::nameTrigger),
            version::triggersAreEntered
                ? hookFor<triggerPossible>(version::trigger + "8possibleEv")
                : namingHook(version::Member<const char*>{version::trigger + "C1EPKc"})};
}

// One instance for stop(), one for the destructor.
template <int instance>
void triggerLeave(void* trigger) {
    previous<triggerLeave<instance>>(trigger);
    if (Session* session = Session::current()) {
        session->triggerLeft(trigger);
    }
}

template <class... Options>
bool writeTime(const Time* time, Options... options) {
    std::optional<OpenScope> scope;
    if (time->writeTime()) {
        scope.emplace(ScopeKind::write, foamscope::symbols::write_scope);
    }
    return previous<writeTime<Options...>>(time, options...);
}

template <class... Options>
bool writeObject(const regIOobject* object, Options... options) {
    const OpenScope scope(ScopeKind::write, foamscope::symbols::write_scope);
    return previous<writeObject<Options...>>(object, options...);
}

template <class... Options>
void addWriteHooks(const version::Member<Options...>& write, std::vector<Hook>& hooks) {
    hooks.push_back(hookFor<writeTime<Options...>>("_ZNK4Foam4Time" + write.symbol, true));
    hooks.push_back(
        hookFor<writeObject<Options...>>("_ZNK4Foam11regIOobject" + write.symbol, true));
}

template <class Option>
void* openLibrary(const fileName& name, Option option) {
    void* handle = previous<openLibrary<Option>>(name, option);
    if (Session* session = Session::current()) {
        session->librariesChanged();
    }
    return handle;
}

// Each class's update() has its own original, and so needs its own function.
template <std::size_t instance>
bool updateMesh(void* mesh) {
    const OpenScope scope(ScopeKind::mesh_update, foamscope::symbols::mesh_update_scope);
    return previous<updateMesh<instance>>(mesh);
}

constexpr std::size_t maxMeshClasses = 48;

template <std::size_t... instances>
constexpr auto meshHookMakers(std::index_sequence<instances...> /*all*/) {
    return std::array{&hookFor<updateMesh<instances>>...};
}

}  // namespace

std::vector<Hook> scopeHooks() {
    auto hooks = triggerHooks();
    hooks.insert(hooks.end(), {
                                  hookFor<triggerLeave<0>>("_ZN4Foam16profilingTrigger4stopEv"),
                                  hookFor<triggerLeave<1>>(destructorSymbol),
                                  hookFor<openLibrary<bool>>("_ZN4Foam6dlOpenERKNS_8fileNameEb"),
                                  hookFor<openLibrary<std::string&>>(
                                      "_ZN4Foam6dlOpenERKNS_8fileNameERNSt7__cxx1112basic_"
                                      "stringIcSt11char_traitsIcESaIcEEE"),
                              });
    addWriteHooks(version::writeObject, hooks);
    return hooks;
}

std::optional<Hook> meshUpdateHook(const char* symbol) {
    if (!foamscope::symbols::is_mesh_update(symbol)) {
        return std::nullopt;
    }
    // A class keeps its instance from one session to the next.
    static std::vector<std::string> known;
    const auto instance =
        static_cast<std::size_t>(std::find(known.begin(), known.end(), symbol) - known.begin());
    if (instance == maxMeshClasses) {
        return std::nullopt;
    }
    if (instance == known.size()) {
        known.emplace_back(symbol);
    }
    return meshHookMakers(std::make_index_sequence<maxMeshClasses>())[instance](symbol, true);
}

bool hasBoundTriggers(const foamscope::intercept::Rebinder& rebinder) {
    const auto isBound = [&](const Hook& hook) { return rebinder.has_bound(hook.symbol); };
    return std::ranges::all_of(triggerHooks(), isBound) && rebinder.has_bound(destructorSymbol);
}

OpenScope::OpenScope(ScopeKind kind, std::string_view name) {
    if (Session* session = Session::current()) {
        session->monitor().enter(this, kind, name);
    }
}

OpenScope::~OpenScope() {
    if (Session* session = Session::current()) {
        session->monitor().leave(this);
    }
}

}  // namespace Foam::foamScopeMonitor
