#include "monitor/openfoam/treeCollectives.H"

#include "PstreamReduceOps.H"
#include "comm/intercept/mpi_hooks.h"
#include "comm/topology/survey.h"

namespace Foam::foamScopeMonitor {

namespace collectives = foamscope::collectives;
using collectives::Mode;

namespace {

void warnOfTrees(const std::string& message) {
    if (UPstream::master()) {
        Warning << "foamScope: " << message.c_str() << endl;
    }
}

// A call that nothing has imported yet has no wrapper in front of it.
unsigned callsReboundOnAllRanks(const foamscope::intercept::Rebinder* wrappers) {
    unsigned calls = 0;
    for (const auto call : collectives::all_calls) {
        if (returnReduce(wrappers != nullptr && wrappers->has_bound(name_of(call)),
                         andOp<bool>())) {
            calls |= 1U << static_cast<unsigned>(call);
        }
    }
    return calls;
}

}  // namespace

TreeCollectives::TreeCollectives(const foamscope::monitor::Options& options,
                                 const foamscope::intercept::Rebinder* wrappers) {
    // Under "foamscope run --collectives", they are on already, and on all ranks.
    if (trees_.mode() != Mode::off) {
        askedFor_ = trees_.mode();
        keepDespite(options);
        return;
    }
    askedFor_ = options.collectives.value_or(Mode::off);
    if (UPstream::parRun() && returnReduce(askedFor_ != Mode::off, orOp<bool>())) {
        if (const auto refusal = switchOn(options, wrappers); !refusal.empty()) {
            warnOfTrees(refusal + foamscope::monitor::trees_stay_off);
        }
    }
}

TreeCollectives::~TreeCollectives() {
    if (switchedOn_) {
        trees_.switch_off();
    }
}

// Until it is known that all ranks can call MPI as we were built to, they agree through OpenFOAM.
std::string TreeCollectives::switchOn(const foamscope::monitor::Options& options,
                                      const foamscope::intercept::Rebinder* wrappers) {
    const auto mode = static_cast<label>(askedFor_);
    if (!returnReduce(mode == returnReduce(mode, maxOp<label>()), andOp<bool>())) {
        return "the ranks differ in the setting collectives";
    }
    const auto calls = callsReboundOnAllRanks(wrappers);
    if (calls == 0) {
        return "MPI's calls are not rebound on all ranks";
    }
    if (foamscope::intercept::mpi_world().size != UPstream::nProcs()) {
        return "the job has ranks outside this solver";
    }
    const auto [layout, warning] = foamscope::topology::locate_world(options.topology);
    if (!layout) {
        return warning;
    }
    if (!warning.empty()) {
        warnOfTrees(warning + '.');
    }
    // The collated writer's thread has a communicator of its own, and keeps no step with this one.
    auto refusal = trees_.switch_on(askedFor_, *layout, {.calls = calls, .all_threads = false});
    switchedOn_ = refusal.empty();
    return refusal;
}

void TreeCollectives::keepDespite(const foamscope::monitor::Options& options) const {
    if (options.collectives && options.collectives != askedFor_) {
        warnOfTrees("collectives " + std::string(name_of(*options.collectives)) +
                    " is ignored, since the run was begun with " + std::string(name_of(askedFor_)) +
                    '.');
    }
}

}  // namespace Foam::foamScopeMonitor
