#include "monitor/openfoam/scopeHooks.H"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "monitor/openfoam/Session.H"
#include "monitor/openfoam/previous.H"
#include "monitor/openfoam/triggerNames.H"

namespace Foam::foamScopeMonitor {

using foamscope::format::ScopeKind;
using foamscope::intercept::Hook;

bool triggersMuted = false;

namespace {

constexpr const char* possibleSymbol = "_ZN4Foam16profilingTrigger8possibleEv";
constexpr const char* enterSymbol =
    "_ZN4Foam16profilingTrigger5enterERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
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
void triggerEnter(void* trigger, const std::string& name) {
    previous<triggerEnter>(trigger, name);
    if (Session* session = Session::current(); wantsTriggers(session)) {
        session->triggerEntered(trigger, name);
    }
}

// One instance for stop(), one for the destructor.
template <int instance>
void triggerLeave(void* trigger) {
    previous<triggerLeave<instance>>(trigger);
    if (Session* session = Session::current()) {
        session->triggerLeft(trigger);
    }
}

bool writeTime(const Time* time, IOstreamOption option, bool writeOnProc) {
    std::optional<OpenScope> scope;
    if (time->writeTime()) {
        scope.emplace(ScopeKind::write, writeScopeName);
    }
    return previous<writeTime>(time, option, writeOnProc);
}

bool writeObject(const regIOobject* object, IOstreamOption option, bool writeOnProc) {
    const OpenScope scope(ScopeKind::write, writeScopeName);
    return previous<writeObject>(object, option, writeOnProc);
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
    const OpenScope scope(ScopeKind::mesh_update, meshUpdateScopeName);
    return previous<updateMesh<instance>>(mesh);
}

constexpr std::size_t maxMeshClasses = 48;

template <std::size_t... instances>
constexpr auto meshHookMakers(std::index_sequence<instances...> /*all*/) {
    return std::array{&hookFor<updateMesh<instances>>...};
}

// Matches the mangled name of Foam::<anything>FvMesh<anything>::update().
bool isMeshUpdate(const char* symbol) {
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

}  // namespace

std::vector<Hook> scopeHooks() {
    return {
        hookFor<triggerPossible>(possibleSymbol),
        hookFor<triggerEnter>(enterSymbol),
        hookFor<triggerLeave<0>>("_ZN4Foam16profilingTrigger4stopEv"),
        hookFor<triggerLeave<1>>(destructorSymbol),
        hookFor<writeTime>("_ZNK4Foam4Time11writeObjectENS_14IOstreamOptionEb", true),
        hookFor<writeObject>("_ZNK4Foam11regIOobject11writeObjectENS_14IOstreamOptionEb", true),
        hookFor<openLibrary<bool>>("_ZN4Foam6dlOpenERKNS_8fileNameEb"),
        hookFor<openLibrary<std::string&>>(
            "_ZN4Foam6dlOpenERKNS_8fileNameERNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"),
    };
}

std::optional<Hook> meshUpdateHook(const char* symbol) {
    if (!isMeshUpdate(symbol)) {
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
    return rebinder.has_bound(possibleSymbol) && rebinder.has_bound(enterSymbol) &&
           rebinder.has_bound(destructorSymbol);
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
