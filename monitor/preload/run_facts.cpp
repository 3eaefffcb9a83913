#include "monitor/preload/run_facts.h"

#include <cerrno>
#include <fstream>

#include "comm/intercept/mpi_hooks.h"
#include "monitor/preload/environment.h"
#include "monitor/symbols/case_files.h"
#include "monitor/symbols/watch.h"

namespace foamscope::preload {
namespace {

// OpenFOAM sets this when it has read its arguments.
std::string case_folder() { return variable("FOAM_CASE", "."); }

bool names_another_decomposition() {
    std::ifstream arguments("/proc/self/cmdline");
    for (std::string argument; std::getline(arguments, argument, '\0');) {
        if (argument == "-decomposeParDict") {
            return true;
        }
    }
    return false;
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
    if (run.has_steps && run.ranks > 1 && !names_another_decomposition()) {
        entries.merge(symbols::decomposition_of_case(case_folder(), run.ranks));
    }
    return {"run", entries};
}

format::Facts first_facts_of(const RunKind& run) noexcept try {
    auto facts = run.has_steps ? symbols::settings_of_case(case_folder()) : format::Facts();
    facts.insert(facts.begin(), section_of(run));
    return facts;
} catch (const std::exception&) {
    return {};
}

}  // namespace foamscope::preload
