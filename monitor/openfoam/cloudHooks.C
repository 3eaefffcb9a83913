// Cloud::move is a template that solvers inline, so it is known by what it asks of its buffers:
//
//     PstreamBuffers pBufs;
//     pBufs.allowClearRecv(false);
//     while (true)
//     {
//         pBufs.clear();                    tracking begins
//         ...
//         pBufs.finishedNeighbourSends();   parcel transfer begins
//         ...
//     }                                     the destructor ends either
#include "monitor/openfoam/cloudHooks.H"

#include <dlfcn.h>

#include <cstring>
#include <map>

#include "cloud.H"
#include "format/scope_names.h"
#include "monitor/openfoam/Session.H"
#include "monitor/openfoam/previous.H"
#include "monitor/openfoam/triggerNames.H"
#include "polyMesh.H"

namespace Foam::foamScopeMonitor {

using foamscope::format::ScopeKind;
namespace scope_name = foamscope::format::scope_name;

namespace {

// The buffers of the move that is under way. They are also the token of its halves.
const void* movingBuffers = nullptr;
const char cloudToken = 0;

// Mesh waves and a few more use their buffers in the same way. They are in libraries, where
// functions have names, as those of a solver need not.
bool isOtherUser(const void* address) {
    // dladdr searches all symbols of a library.
    static std::map<const void*, bool> known;
    const auto [entry, isNew] = known.try_emplace(address, false);
    if (Dl_info info{}; isNew && dladdr(address, &info) != 0 && info.dli_sname != nullptr) {
        entry->second = std::strstr(info.dli_sname, "Cloud") == nullptr &&
                        std::strcmp(info.dli_sname, "main") != 0;
    }
    return entry->second;
}

bool hasCloud(const Time& runTime) {
    for (const polyMesh& mesh : runTime.cobjects<polyMesh>()) {
        if (mesh.count<cloud>() > 0) {
            return true;
        }
    }
    return false;
}

// Streamlines are a cloud too, but their function object's business.
bool movesParcels(Session& session, const void* address) {
    auto& monitor = session.monitor();
    const bool mayMove = monitor.is_inside(ScopeKind::cloud) ||
                         monitor.is_inside(ScopeKind::other) || monitor.is_inside(ScopeKind::user);
    return mayMove && !isOtherUser(address) && hasCloud(session.time());
}

bool allowClearRecv(void* buffers, bool on) {
    const void* address = __builtin_return_address(0);
    if (Session* session = Session::current();
        session != nullptr && !on && movingBuffers == nullptr) {
        auto& monitor = session->monitor();
        monitor.attempt([&] {
            if (movesParcels(*session, address)) {
                movingBuffers = buffers;
                // Only kinematic clouds have a trigger that has opened this scope already.
                monitor.enter(&cloudToken, ScopeKind::cloud, cloudScopeName);
            }
        });
    }
    return previous<allowClearRecv>(buffers, on);
}

void beginHalf(const void* buffers, std::string_view name) {
    if (Session* session = Session::current(); session != nullptr && buffers == movingBuffers) {
        session->monitor().leave(buffers);
        session->monitor().enter(buffers, ScopeKind::cloud, name);
    }
}

void clearBuffers(void* buffers) {
    beginHalf(buffers, scope_name::tracking);
    previous<clearBuffers>(buffers);
}

void finishNeighbourSends(void* buffers, const labelUList& neighbours, bool wait) {
    beginHalf(buffers, scope_name::parcel_transfer);
    previous<finishNeighbourSends>(buffers, neighbours, wait);
}

void destroyBuffers(void* buffers) {
    previous<destroyBuffers>(buffers);
    if (Session* session = Session::current(); session != nullptr && buffers == movingBuffers) {
        movingBuffers = nullptr;
        session->monitor().leave(buffers);
        session->monitor().leave(&cloudToken);
    }
}

}  // namespace

std::vector<foamscope::intercept::Hook> cloudHooks() {
    const std::string buffers = "_ZN4Foam14PstreamBuffers";
    const std::string labelType = sizeof(label) == sizeof(int) ? "i" : "l";
    return {
        hookFor<allowClearRecv>(buffers + "14allowClearRecvEb"),
        hookFor<clearBuffers>(buffers + "5clearEv"),
        hookFor<finishNeighbourSends>(buffers + "22finishedNeighbourSendsERKNS_5UListI" +
                                      labelType + "EEb"),
        hookFor<destroyBuffers>(buffers + "D1Ev"),
    };
}

}  // namespace Foam::foamScopeMonitor
