// Writes a file that the user named. Errors are thrown, with the file and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace foamscope::cli {

/// Throws if `path` is a capture, a directory or cannot be written. Call it before long work.
void check_output(const std::filesystem::path& path);

/// Checks `path`, has `write` fill a temporary beside it, and renames that. After any failure,
/// `write`'s own included, the old file is as it was. "-" is standard output; that, a pipe and a
/// device are written directly.
void write_output(const std::filesystem::path& path,
                  const std::function<void(std::ostream&)>& write);

}  // namespace foamscope::cli
