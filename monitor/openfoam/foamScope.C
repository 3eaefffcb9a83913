#include "monitor/openfoam/foamScope.H"

#include <strings.h>

#include "Time.H"
#include "addToRunTimeSelectionTable.H"
#include "monitor/core/flush_interval.h"
#include "monitor/openfoam/Session.H"

namespace Foam::functionObjects {

defineTypeNameAndDebug(foamScope, 0);
addToRunTimeSelectionTable(functionObject, foamScope, dictionary);

namespace {

// A bad value must not cost the user a run, so it is a warning and not OpenFOAM's fatal error.
std::chrono::nanoseconds readFlushInterval(const dictionary& dict) {
    namespace monitor = foamscope::monitor;
    double seconds = monitor::default_flush_interval_s;
    for (const entry& option : dict) {
        if (strcasecmp(option.keyword().c_str(), "flushInterval") != 0) {
            continue;
        }
        const ITstream* tokens = option.streamPtr();
        const bool isNumber =
            tokens != nullptr && tokens->size() == 1 && tokens->front().isNumber();
        const double value = isNumber ? tokens->front().number() : -1;
        if (monitor::is_flush_interval(value)) {
            seconds = value;
        } else {
            Warning << "foamScope: " << dict.relativeName().c_str()
                    << ": flushInterval must be a number of seconds from 0 to "
                    << monitor::max_flush_interval_s << ". Using " << seconds << '.' << endl;
        }
    }
    return monitor::flush_interval_of(seconds);
}

}  // namespace

foamScope::foamScope(const word& name, const Time& runTime, const dictionary& dict)
    : functionObject(name) {
    // A dry run, which shows only in this prefix, would hide the case's real capture.
    if (!postProcess && !outputPrefix.ends_with("dry-run")) {
        session_ = foamScopeMonitor::Session::join(runTime, readFlushInterval(dict));
    }
}

bool foamScope::read(const dictionary& dict) {
    if (session_) {
        session_->monitor().set_flush_interval(readFlushInterval(dict));
    }
    return true;
}

bool foamScope::execute() {
    if (session_) {
        session_->objectExecuted();
    }
    return true;
}

bool foamScope::write() { return true; }

bool foamScope::end() {
    if (session_) {
        session_->objectEnded();
    }
    return true;
}

bool foamScope::filesModified() const {
    if (session_) {
        session_->endStartUp();
    }
    return false;
}

}  // namespace Foam::functionObjects
