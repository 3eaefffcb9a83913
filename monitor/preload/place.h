// The directory of a capture, and the run's identity.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <filesystem>

namespace foamscope::preload {

struct Place {
    std::uint64_t run_id = 0;
    std::array<char, PATH_MAX> name{};  ///< Of the capture's directory; empty if none was made.

    void set_name(const std::filesystem::path& directory) {
        directory.filename().string().copy(name.data(), name.size() - 1);
    }
};

/// Both make the directory in `output`, and throw std::filesystem::filesystem_error.
Place make_numbered_place(const std::filesystem::path& output);
Place make_keyed_place(const std::filesystem::path& output);

}  // namespace foamscope::preload
