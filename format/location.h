// Where captures are put, and how they are found again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace foamscope::format {

/// The folder, relative to a case, that holds one directory for each capture.
inline constexpr const char* captures_folder = "postProcessing/foamScope";
inline constexpr const char* file_extension = ".fscope";

/// A path that leads to no readable capture. The message names the path and the cause.
struct CaptureError : std::runtime_error {
    CaptureError(const std::filesystem::path& path, const std::string& cause)
        : std::runtime_error(path.string() + ": " + cause) {}
};

/// In capitals too, as a copy through a FAT disk may leave it.
bool has_capture_extension(const std::filesystem::path& file);

/// Makes `parent/name`, or `name_1`, `name_2`... if that is taken, even by another process at
/// the same moment. Throws std::filesystem::filesystem_error.
std::filesystem::path create_capture_directory(const std::filesystem::path& parent,
                                               const std::string& name);

/// The file that all ranks of `host` append to.
std::filesystem::path host_file(const std::filesystem::path& directory, std::string host);

struct CaptureFiles {
    std::filesystem::path path;  ///< The capture directory, or the file if one was named.
    std::vector<std::filesystem::path> files;
    std::optional<std::uint64_t> run_id;  ///< The newest run that any of the files begins with.
};

/// Resolves a capture file, a capture directory, a folder of captures or a case (its directory, its
/// postProcessing or its .foam file); the last two mean their newest capture. Throws CaptureError.
CaptureFiles find_capture(const std::filesystem::path& path);

}  // namespace foamscope::format
