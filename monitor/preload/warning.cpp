#include "monitor/preload/warning.h"

#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "comm/intercept/mpi_hooks.h"

namespace foamscope::preload {

void warn(const std::string& message) {
    std::fprintf(stderr, "foamscope: warning: %s\n", message.c_str());
}

void warn_in_parts(std::initializer_list<const char*> parts) noexcept {
    try {
        warn(std::accumulate(parts.begin(), parts.end(), std::string()));
    } catch (const std::bad_alloc&) {
        // Then the warning is all that is lost.
    }
}

// Open MPI lists the number of ranks of each program that it started.
bool is_first_of_its_program() {
    const char* sizes = std::getenv("OMPI_APP_CTX_NUM_PROCS");
    long left = intercept::mpi_world().rank;
    for (char* end = nullptr; left > 0 && sizes != nullptr; sizes = end == sizes ? nullptr : end) {
        left -= std::strtol(sizes, &end, 10);
    }
    return left == 0;
}

}  // namespace foamscope::preload
