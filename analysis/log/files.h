// Logs on disk, in a pipe, or on standard input, which is "-".
#pragma once

#include <filesystem>

#include "analysis/log/log.h"
#include "analysis/progress.h"

namespace foamscope::analysis::logs {

/// By its content, whatever its name. A pipe is taken for one unread, since no capture can come
/// through it.
bool is_log(const std::filesystem::path& path);

/// The solvers' logs among the files that have "log" or "out" in their names, newest first.
std::vector<std::filesystem::path> solver_logs_in(const std::filesystem::path& directory);

/// As read_log(). Throws format::CaptureError.
Log load_log(const std::filesystem::path& path, const Selection& selection,
             bool keeps_step_equations, const Progress& progress = {});

}  // namespace foamscope::analysis::logs
