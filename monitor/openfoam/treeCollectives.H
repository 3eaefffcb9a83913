// Tree collectives for the life of a session.
#pragma once

#include "comm/intercept/rebinder.h"
#include "monitor/core/options.h"
#include "monitor/trees/trees.h"

namespace Foam::foamScopeMonitor {

// They stay as they are from construction to destruction, whatever befalls the recording: a rank
// that went back to native MPI alone would wait for the others for ever.
class TreeCollectives {
public:
    //- Collective, whatever the options. `wrappers` is null where MPI's calls are not rebound.
    TreeCollectives(const foamscope::monitor::Options& options,
                    const foamscope::intercept::Rebinder* wrappers);

    //- Does not communicate. OpenFOAM removes an object on all ranks between the same two calls.
    ~TreeCollectives();

    TreeCollectives(const TreeCollectives&) = delete;
    TreeCollectives& operator=(const TreeCollectives&) = delete;

    //- For an object that comes later or is edited: warns if it names other collectives
    void keepDespite(const foamscope::monitor::Options& options) const;

private:
    std::string switchOn(const foamscope::monitor::Options& options,
                         const foamscope::intercept::Rebinder* wrappers);

    foamscope::monitor::Trees& trees_ = foamscope::monitor::innermost_trees();
    foamscope::collectives::Mode askedFor_{};
    bool switchedOn_ = false;
};

}  // namespace Foam::foamScopeMonitor
