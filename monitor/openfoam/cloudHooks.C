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
//
// Older releases first collect the parcels that leave:
//
//     PstreamBuffers pBufs(nonBlocking);    tracking begins
//     while (true)
//     {
//         ...
//         pBufs.clear();                    parcel transfer begins
//         pBufs.finishedSends(sizes);
//         for (each size that is not 0)
//             UIPstream stream(pBufs);      when the last is gone, tracking begins again
//     }
#include "monitor/openfoam/cloudHooks.H"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "cloud.H"
#include "format/scope_names.h"
#include "monitor/openfoam/Session.H"
#include "monitor/openfoam/previous.H"
#include "monitor/openfoam/regions.H"
#include "monitor/openfoam/versions.H"
#include "monitor/symbols/names.h"

namespace Foam::foamScopeMonitor {

using foamscope::format::ScopeKind;
using foamscope::intercept::Hook;
namespace scope_name = foamscope::format::scope_name;

namespace {

// The buffers of the move that is under way. They are also the token of its halves.
const void* movingBuffers = nullptr;
const char cloudToken = 0;
std::ptrdiff_t unreadStreams = 0;

// Mesh waves and a few more use their buffers in the same way. They are in libraries, where
// functions have names, as those of a solver need not.
bool isOtherUser(const void* address) {
    // Far more functions make buffers than keep what they have received, those of collisions too.
    const char* mark = version::parcelsGoStraightToBuffers ? "Cloud" : "4moveI";
    // dladdr searches all symbols of a library.
    static std::map<const void*, bool> known;
    const auto [entry, isNew] = known.try_emplace(address, false);
    if (Dl_info info{}; isNew && dladdr(address, &info) != 0 && info.dli_sname != nullptr) {
        entry->second = std::strstr(info.dli_sname, mark) == nullptr &&
                        std::strcmp(info.dli_sname, "main") != 0;
    }
    return entry->second;
}

bool hasCloud(const Time& runTime) {
    for (const polyMesh* mesh : meshesOf(runTime)) {
        if (mesh->count<cloud>() > 0) {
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

void beginIfMove(const void* buffers, const void* caller) {
    if (Session* session = Session::current(); session != nullptr && movingBuffers == nullptr) {
        auto& monitor = session->monitor();
        monitor.attempt([&] {
            if (movesParcels(*session, caller)) {
                movingBuffers = buffers;
                // Only kinematic clouds have a trigger that has opened this scope already.
                monitor.enter(&cloudToken, ScopeKind::cloud, foamscope::symbols::cloud_scope);
            }
        });
    }
}

void beginHalf(const void* buffers, std::string_view name) {
    if (Session* session = Session::current(); session != nullptr && buffers == movingBuffers) {
        session->monitor().leave(buffers);
        session->monitor().enter(buffers, ScopeKind::cloud, name);
    }
}

void clearBuffers(void* buffers) {
    beginHalf(buffers, version::parcelsGoStraightToBuffers ? scope_name::tracking
                                                           : scope_name::parcel_transfer);
    previous<clearBuffers>(buffers);
}

bool allowClearRecv(void* buffers, bool on) {
    if (!on) {
        beginIfMove(buffers, __builtin_return_address(0));
    }
    return previous<allowClearRecv>(buffers, on);
}

template <class... Arguments>
void sendToNeighbours(void* buffers, Arguments... arguments) {
    beginHalf(buffers, scope_name::parcel_transfer);
    previous<sendToNeighbours<Arguments...>>(buffers, arguments...);
}

template <class... Arguments>
void makeBuffers(void* buffers, Arguments... arguments) {
    previous<makeBuffers<Arguments...>>(buffers, arguments...);
    beginIfMove(buffers, __builtin_return_address(0));
    beginHalf(buffers, scope_name::tracking);
}

void sendToAll(void* buffers, labelList& sizes, bool wait) {
    previous<sendToAll>(buffers, sizes, wait);
    if (Session::current() != nullptr && buffers == movingBuffers) {
        unreadStreams = sizes.size() - std::count(sizes.begin(), sizes.end(), 0);
    }
}

void destroyStream(void* stream) {
    previous<destroyStream>(stream);
    if (Session::current() == nullptr || unreadStreams <= 0) {
        return;
    }
    if (--unreadStreams == 0) {
        beginHalf(movingBuffers, scope_name::tracking);
    }
}

void destroyBuffers(void* buffers) {
    previous<destroyBuffers>(buffers);
    if (Session* session = Session::current(); session != nullptr && buffers == movingBuffers) {
        movingBuffers = nullptr;
        unreadStreams = 0;
        session->monitor().leave(buffers);
        session->monitor().leave(&cloudToken);
    }
}

template <class... Arguments>
Hook sendHook(const version::Member<Arguments...>& send) {
    return hookFor<sendToNeighbours<Arguments...>>(send.symbol);
}

template <class... Arguments>
Hook makeHook(const version::Member<Arguments...>& make) {
    return hookFor<makeBuffers<Arguments...>>(make.symbol);
}

}  // namespace

std::vector<Hook> cloudHooks() {
    std::vector hooks{hookFor<clearBuffers>(version::buffers + "5clearEv"),
                      hookFor<destroyBuffers>(version::buffers + "D1Ev")};
    if (version::parcelsGoStraightToBuffers) {
        hooks.push_back(hookFor<allowClearRecv>(version::buffers + "14allowClearRecvEb"));
        hooks.push_back(sendHook(version::sendToNeighbours));
    } else {
        hooks.push_back(makeHook(version::makeBuffers));
        hooks.push_back(hookFor<sendToAll>(version::buffers + "13finishedSendsERNS_4ListI" +
                                           version::labelCode + "EEb"));
        hooks.push_back(hookFor<destroyStream>("_ZN4Foam9UIPstreamD1Ev"));
    }
    return hooks;
}

}  // namespace Foam::foamScopeMonitor
