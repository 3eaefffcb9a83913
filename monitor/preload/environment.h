// How `foamscope run` tells the preloaded library what to do, beside monitor::option_table.
#pragma once

namespace foamscope::preload {

inline constexpr const char* library_name = "libfoamscope-preload.so";

/// The folder in which the capture's directory is made.
inline constexpr const char* output_variable = "FOAMSCOPE_OUTPUT";
/// The process that `foamscope run` became, as opposed to its children.
inline constexpr const char* launched_pid_variable = "FOAMSCOPE_LAUNCHED_PID";

}  // namespace foamscope::preload
