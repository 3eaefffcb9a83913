#include "monitor/preload/run_facts.h"

#include <dlfcn.h>

#include <cerrno>
#include <fstream>

#include "comm/intercept/mpi_hooks.h"
#include "monitor/preload/environment.h"
#include "monitor/preload/loading.h"
#include "monitor/symbols/case_files.h"
#include "monitor/symbols/watch.h"

namespace foamscope::preload {
namespace {

bool names_another_decomposition() {
    std::ifstream arguments("/proc/self/cmdline");
    for (std::string argument; std::getline(arguments, argument, '\0');) {
        if (argument == "-decomposeParDict") {
            return true;
        }
    }
    return false;
}

format::Facts read_case(RunKind& run) {
    void* library = dlopen((installation_folder() / case_files_path).c_str(), RTLD_NOW);
    void* reader = library == nullptr ? nullptr : dlsym(library, "foamscope_read_case");
    if (reader == nullptr) {
        symbols::note_missing(
            "the case's settings were not read: libfoamscope-case-files.so cannot be loaded");
        return {};
    }
    format::Facts settings;
    // OpenFOAM sets the variable when it has read its arguments.
    reinterpret_cast<decltype(&foamscope_read_case)>(reader)(
        variable("FOAM_CASE", ".").c_str(), run.ranks, settings, run.decomposition);
    if (run.ranks == 1 || names_another_decomposition()) {
        run.decomposition.clear();
    }
    return settings;
}

}  // namespace

format::Section section_of(const RunKind& run) {
    format::Entries entries{{"program", program_invocation_short_name},
                            {"monitor", "preload"},
                            {"foamscope", FOAMSCOPE_VERSION}};
    if (run.uses_mpi) {
        entries["mpi"] = intercept::mpi_library_version();
    }
    if (symbols::is_watching()) {
        entries.merge(symbols::describe_openfoam());
    }
    entries.insert(run.decomposition.begin(), run.decomposition.end());
    return {"run", entries};
}

format::Facts first_facts_of(RunKind& run) noexcept try {
    auto facts = run.has_steps ? read_case(run) : format::Facts();
    facts.insert(facts.begin(), section_of(run));
    return facts;
} catch (const std::exception&) {
    return {};
}

}  // namespace foamscope::preload
