// libfoamScope.so, which controlDict names. It links neither OpenFOAM nor MPI, and so loads into
// any solver. It then loads the function object that was built for that solver, or warns.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string_view>

#include "monitor/loader/choice.h"

namespace foamscope::loader {
namespace {

namespace fs = std::filesystem;

template <class Type>
Type* in_process(const char* symbol) {
    void* address = dlsym(RTLD_DEFAULT, symbol);
    dlerror();  // Or OpenFOAM would take our failure for its own.
    return reinterpret_cast<Type*>(address);
}

Solver running_solver() {
    Solver solver;
    const auto* api = in_process<const int>("_ZN4Foam11foamVersion3apiE");
    const auto* arch = in_process<const std::string>("_ZN4Foam11foamVersion9buildArchB5cxx11E");
    if (api != nullptr && arch != nullptr) {
        solver.api = *api;
        solver.arch = *arch;
    }
    if (in_process<void>("PMPI_Init") != nullptr) {
        solver.mpi = in_process<void>("ompi_mpi_comm_world") != nullptr ? "openmpi" : "mpich";
    }
    return solver;
}

// Asking MPI for the rank takes a handle, which differs from one MPI to the next.
bool is_master() {
    int started = 0;
    if (auto* initialized = in_process<int(int*)>("PMPI_Initialized")) {
        initialized(&started);
    }
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        if (const char* rank = std::getenv(name); rank != nullptr && started != 0) {
            return std::string_view(rank) == "0";
        }
    }
    return true;
}

void refuse(const std::string& reason) {
    if (is_master()) {
        std::cout << "--> FOAM Warning : foamScope: " << reason << ". This run is not recorded.\n"
                  << std::flush;
    }
}

fs::path own_file() {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&own_file), &info);
    return fs::canonical(info.dli_fname);
}

std::vector<std::string> builds_in(const fs::path& folder) {
    std::vector<std::string> builds;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
        if (fs::exists(entry.path() / "libfoamScope.so", absent)) {
            builds.push_back(entry.path().filename());
        }
    }
    std::sort(builds.begin(), builds.end());
    return builds;
}

void load_function_object() {
    const auto folder = own_file().replace_filename("foamscope");
    const auto solver = running_solver();
    const auto builds = builds_in(folder);
    const auto build = choose_build(solver, builds);
    if (!build) {
        refuse(folder.string() + ": " + explain_refusal(solver, builds));
        return;
    }
    // Global, since <foamscope/scope.h> looks for its functions there.
    if (dlopen((folder / *build / "libfoamScope.so").c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) {
        const std::string cause = dlerror();
        refuse("the function object for " + *build + " does not load: " + cause +
               ". Source this OpenFOAM and run foamscope's ./Allwmake");
    }
}

[[gnu::constructor]] void on_load() noexcept {
    try {
        load_function_object();
    } catch (const std::exception& error) {
        refuse(error.what());
    }
}

}  // namespace
}  // namespace foamscope::loader
