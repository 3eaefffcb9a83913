#include "comm/intercept/mpi_hooks.h"

#include <dlfcn.h>

#include <set>

#include "comm/intercept/wrapper.h"

namespace foamscope::intercept {
namespace {

// Ours is loaded with us, and may come before one that the program links through a library.
bool several_mpis_are_loaded() {
    std::set<void*> definitions;
    for (const auto& object : loaded_objects()) {
        if (!file_name_of(object.path).starts_with("libmpi")) {
            continue;
        }
        if (void* library = dlopen(object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
            definitions.insert(dlsym(library, "PMPI_Get_library_version"));
            dlclose(library);
        }
    }
    definitions.erase(nullptr);
    return definitions.size() > 1;
}

}  // namespace

std::vector<Hook> mpi_hooks() {
#define FOAMSCOPE_HOOK(name, parameters, meter)                                    \
    {"MPI_" #name, reinterpret_cast<void*>(&FOAMSCOPE_WRAPPER(name, meter)::call), \
     &next_call[index_of(Call::name)]},
    return {{"MPI_Abort", reinterpret_cast<void*>(&wrap_abort), &next_abort},
            FOAMSCOPE_MPI_CALLS(FOAMSCOPE_HOOK)};
#undef FOAMSCOPE_HOOK
}

std::string mpi_library_version() {
    // MPI_MAX_LIBRARY_VERSION_STRING is too small if the library is not the one we expect.
    std::string version(std::size_t{1} << 14U, '\0');
    int length = 0;
    PMPI_Get_library_version(version.data(), &length);
    version.resize(version.find_first_of(std::string_view(",\n\0", 3)));
    std::replace(version.begin(), version.end(), '\t', ' ');
    const auto both_blank = [](char left, char right) { return left == ' ' && right == ' '; };
    version.erase(std::unique(version.begin(), version.end(), both_blank), version.end());
    return version;
}

bool mpi_matches_build() {
#ifdef OPEN_MPI
    constexpr bool built_for_open_mpi = true;
#else
    constexpr bool built_for_open_mpi = false;
#endif
    return !several_mpis_are_loaded() &&
           (mpi_library_version().find("Open MPI") != std::string::npos) == built_for_open_mpi;
}

World mpi_world() {
    int started = 0;
    int ended = 0;
    PMPI_Initialized(&started);
    PMPI_Finalized(&ended);
    World world;
    if (started != 0 && ended == 0) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
        PMPI_Comm_size(MPI_COMM_WORLD, &world.size);
    }
    return world;
}

}  // namespace foamscope::intercept
