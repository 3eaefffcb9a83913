// For fuzzers of readers that take a path.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace foamscope::fuzz {

/// Always the same path, which from now on holds these bytes.
inline std::string path_holding(std::string_view bytes) {
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 ||
        pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
        std::abort();
    }
    return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace foamscope::fuzz
