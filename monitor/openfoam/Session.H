// The recording of one solver run: where its steps begin and end, and what the ranks agree on.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "Time.H"
#include "comm/intercept/rebinder.h"
#include "monitor/core/monitor.h"
#include "monitor/openfoam/treeCollectives.H"

namespace Foam::foamScopeMonitor {

class Session {
public:
    using Options = foamscope::monitor::Options;

    //- The session of this process, begun if there is none. Collective.
    static std::shared_ptr<Session> join(const Time& runTime, const Options& options);

    //- Null unless a session is recording the calling thread
    static Session* current() noexcept;

    Session(const Time& runTime, const Options& options);

    //- Not collective: one rank may get here alone, through an exception
    ~Session();

    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    foamscope::monitor::Monitor& monitor() noexcept { return monitor_; }
    const Time& time() const noexcept { return time_; }

    //- Takes what can still change from an object that comes later or is edited
    void update(const Options& options);

    void endStartUp();
    void objectExecuted();
    void objectEnded();
    void triggerEntered(const void* trigger, std::string_view name);
    void triggerLeft(const void* trigger);
    void librariesChanged();

private:
    foamscope::monitor::Setup prepare(const Options& options);
    foamscope::monitor::Setup agreeOnSetup(const Options& options);
    void installHooks();
    void requireMpiHooks();
    void closeStep();
    void endTogether();
    std::string firstFailureOfAnyRank();
    void warnOnce(const std::string& failure);

    const Time& time_;
    fileName directory_;
    std::string setupFailure_;
    bool mpiMatches_;
    std::optional<foamscope::intercept::Rebinder> rebinder_;
    foamscope::monitor::Monitor monitor_;
    TreeCollectives treeCollectives_;

    label lastTimeIndex_;
    //- The triggers around all objects' execute() and end(), while they are open
    const void* executeTrigger_ = nullptr;
    const void* endTrigger_ = nullptr;
    bool allRanksSeeTriggers_ = false;
    bool startingUp_ = true;
    //- The time loop has ended, and no step has followed
    bool atEnd_ = false;
    bool warned_ = false;
};

}  // namespace Foam::foamScopeMonitor
