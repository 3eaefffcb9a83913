#include "monitor/openfoam/foamScope.H"

#include "Time.H"
#include "addToRunTimeSelectionTable.H"
#include "monitor/openfoam/Session.H"

namespace Foam::functionObjects {

defineTypeNameAndDebug(foamScope, 0);
addToRunTimeSelectionTable(functionObject, foamScope, dictionary);

namespace {

std::string textOf(const ITstream& tokens) {
    if (tokens.size() == 1 && tokens[0].isString()) {
        return tokens[0].stringToken();
    }
    // Without quotes, each slash of a path is a token of its own.
    return string(tokens.toString()).replaceAll("/ ", "/").replaceAll(" /", "/");
}

// As OpenFOAM takes a file's name: with <constant>, ~ and variables, and from the case's folder.
std::string pathInCase(const std::string& name, const Time& runTime) {
    fileName path(name, false);
    path.expand(true);
    return path.isAbsolute() ? std::string(path) : runTime.globalPath() + '/' + path;
}

// A bad value must not cost the user a run, so it is a warning and not OpenFOAM's fatal error.
foamscope::monitor::Options readOptions(const dictionary& dict, const Time& runTime) {
    namespace monitor = foamscope::monitor;
    monitor::Options options;
    for (const entry& given : dict) {
        for (const auto& option : monitor::option_table) {
            const ITstream* tokens = given.isStream() ? &given.stream() : nullptr;
            if (monitor::equal_ignoring_case(given.keyword(), option.keyword) &&
                (tokens == nullptr || !option.parse(options, textOf(*tokens)))) {
                Warning << "foamScope: " << runTime.relativePath(dict.name()).c_str() << ": "
                        << option.keyword << " must be " << option.expected << ". Using "
                        << option.fallback << '.' << endl;
            }
        }
    }
    return options;
}

}  // namespace

foamScope::foamScope(const word& name, const Time& runTime, const dictionary& dict)
    : functionObject(name) {
    // A dry run, which shows only in this prefix, would hide the case's real capture.
    if (!postProcess && !outputPrefix.ends_with("dry-run")) {
        auto options = readOptions(dict, runTime);
        if (!options.topology.empty()) {
            options.topology = pathInCase(options.topology, runTime);
        }
        session_ = foamScopeMonitor::Session::join(runTime, options);
    }
}

bool foamScope::read(const dictionary& dict) {
    if (session_) {
        session_->update(readOptions(dict, session_->time()));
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
