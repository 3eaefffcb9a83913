#include "monitor/preload/loading.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "comm/intercept/mpi_hooks.h"
#include "monitor/preload/environment.h"
#include "monitor/preload/session.h"
#include "monitor/preload/warning.h"

namespace foamscope::preload {
namespace {

// MPI's Fortran bindings call the C functions by their PMPI names, past any preloaded library.
void rebind_fortran_bindings(std::vector<intercept::Hook> hooks) {
    for (const char* name : {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"}) {
        hooks.push_back({name, dlsym(RTLD_DEFAULT, name)});
    }
    static void* unused_previous = nullptr;
    for (auto& hook : hooks) {
        hook.symbol.insert(0, "P");
        hook.previous = &unused_previous;
    }
    const auto is_binding = [](std::string_view path) {
        const auto name = intercept::file_name_of(path);
        return name.starts_with("libmpi_mpifh") || name.starts_with("libmpi_usempi") ||
               name.starts_with("libmpifort") || name.starts_with("libmpichfort");
    };
    // Never destroyed: MPI may be in use until the very end.
    [[maybe_unused]] static const auto* rebinder =
        new intercept::Rebinder(std::move(hooks), is_binding);
}

// Our functions would pass on handles of the wrong size, and a loaded library cannot step aside.
void restart_without_us(char** argv) {
    const char* preloads = std::getenv("LD_PRELOAD");
    std::istringstream list(preloads == nullptr ? "" : preloads);
    std::string others;
    bool found = false;
    for (std::string library; std::getline(list, library, ':');) {
        if (library.ends_with(library_name)) {
            found = true;
        } else {
            others += library + ":";
        }
    }
    warn(std::string("this foamscope was built for another MPI than ") +
         program_invocation_short_name + " uses. It runs unrecorded.");
    if (found) {
        setenv("LD_PRELOAD", others.c_str(), 1);
        execv("/proc/self/exe", argv);
    }
}

[[gnu::constructor]] void on_load(int /*argc*/, char** argv) {
    if (!intercept::mpi_matches_build()) {
        restart_without_us(argv);
    } else if (variable(symbols_variable, "1") == "1") {
        follow_openfoam();
    }
    link_wrappers();
}

[[gnu::destructor]] void on_unload() {
    rusage children{};
    getrusage(RUSAGE_CHILDREN, &children);
    // A script's children may have been recorded, which it cannot know.
    if (!session_has_begun() && is_launched_process() && children.ru_minflt == 0) {
        warn(std::string(program_invocation_short_name) +
             " never called MPI_Init, so nothing was recorded.");
    }
}

}  // namespace

std::filesystem::path installation_folder() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&link_wrappers), &library);
    return std::filesystem::absolute(library.dli_fname).parent_path().parent_path();
}

void link_wrappers() {
    static bool linked = false;
    if (std::exchange(linked, true)) {
        return;
    }
    auto hooks = intercept::mpi_hooks();
    for (const auto& hook : hooks) {
        *hook.previous = dlsym(RTLD_NEXT, hook.symbol.c_str());
    }
    rebind_fortran_bindings(std::move(hooks));
}

}  // namespace foamscope::preload
