#include <fmt/core.h>

#include "cli/doctor/build.h"
#include "cli/doctor/check.h"
#include "cli/doctor/tiny_case.h"
#include "cli/doctor/trials.h"
#include "mapping/launchers/shell.h"

namespace foamscope::doctor {
namespace {

Mend source_openfoam() {
    if (const auto bashrc = fs::path(variable("WM_PROJECT_DIR")) / "etc/bashrc";
        bashrc.is_absolute() && is_present(bashrc)) {
        return {"Source it again", {". " + mapping::shell_word(bashrc.string())}};
    }
    // Where the build folder is still in its clone.
    if (const auto script = installation_folder().parent_path().parent_path() / "scripts/with-env";
        is_present(script)) {
        return {"Source your OpenFOAM's etc/bashrc, or start a shell that has foamscope's own",
                {mapping::shell_word(script.string()) + " bash"}};
    }
    return {
        "Source your OpenFOAM's etc/bashrc, load its module, or activate its conda environment"};
}

// From the solver's own banner, since the variables may be another installation's.
std::string described(const Trial& trial, Facts& facts) {
    const char* fork = trial.says("openfoam.org") || trial.says("OpenFOAM.org") ? "openfoam.org"
                       : trial.says("foam-extend")                              ? "foam-extend"
                                                                                : "openfoam.com";
    // Debian's build leaves the banner's own version empty.
    const auto api = trial.after("OPENFOAM=");
    auto version = api ? "v" + *api : trial.after("Version:").value_or("");
    version.erase(std::min(version.find_first_of(" |"), version.size()));
    facts["fork"] = fork;
    facts["version"] = version;
    auto text = fmt::format("{}'s {}", fork, version);
    for (const std::string kind : {"label", "scalar"}) {
        if (const auto bits = trial.number_after(kind + "="); bits > 0) {
            facts[kind + "_bits"] = bits;
            text += fmt::format(", {}-bit {}s", bits, kind);
        }
    }
    return text;
}

}  // namespace

Outcome check_openfoam(Trials& trials, Facts& facts) {
    const auto folder = variable("WM_PROJECT_DIR");
    if (!folder.empty()) {
        facts["folder"] = folder;
    }
    const auto solver = program_named(tiny_solver);
    if (!solver && folder.empty()) {
        return was_built(function_object_file)
                   ? Outcome{Status::problem, "No OpenFOAM is sourced.", source_openfoam()}
                   : Outcome{Status::note, "No OpenFOAM is sourced, and this build needs none."};
    }
    if (!solver) {
        return {
            Status::problem,
            fmt::format("WM_PROJECT_DIR is {}, but its {} is not on PATH.", folder, tiny_solver),
            source_openfoam()};
    }
    const auto& trial = trials.solve("");
    if (!trial.succeeded() || !trial.says("Solving for T")) {
        const bool has_space = trials.folder().string().find(' ') != std::string::npos;
        return {Status::problem,
                fmt::format("{} fails on a case of one cell, without foamscope: {}.",
                            solver->string(), trial.failure()),
                has_space ? Mend{"OpenFOAM refuses a path with a space; name another folder",
                                 {"foamscope doctor --scratch /tmp"}}
                          : source_openfoam()};
    }
    return {Status::ok, fmt::format("{}. {} runs.", described(trial, facts), solver->string())};
}

}  // namespace foamscope::doctor
