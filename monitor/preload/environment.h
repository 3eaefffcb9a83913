// How `foamscope run` tells the preloaded library what to do, beside monitor::option_table.
#pragma once

#include <cstdlib>
#include <string>

namespace foamscope::preload {

inline constexpr const char* library_name = "libfoamscope-preload.so";

/// The folder in which the capture's directory is made.
inline constexpr const char* output_variable = "FOAMSCOPE_OUTPUT";
/// The process that `foamscope run` became, as opposed to its children.
inline constexpr const char* launched_pid_variable = "FOAMSCOPE_LAUNCHED_PID";
/// "1" or "0".
inline constexpr const char* reorder_variable = "FOAMSCOPE_REORDER";
inline constexpr const char* reorder_flag = "--reorder";
/// "1" or "0".
inline constexpr const char* symbols_variable = "FOAMSCOPE_SYMBOLS";
/// A transport::Mode's name. Without it, Open MPI's settings stay as they are.
inline constexpr const char* transport_variable = "FOAMSCOPE_TRANSPORT";
inline constexpr const char* transport_flag = "--transport";

/// From the folder that holds `lib`.
inline constexpr const char* components_folder = "lib/foamscope-openmpi";
inline constexpr const char* case_files_path = "lib/libfoamscope-case-files.so";
inline constexpr const char* mapper_path = "libexec/foamscope-mapper";

inline std::string variable(const char* name, const char* fallback) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace foamscope::preload
