// Times the C library's file calls, and counts the bytes written to files.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "comm/intercept/rebinder.h"

namespace foamscope::monitor {

/// Time counts on the tally's owner thread, outside MPI calls. Bytes count on every thread, so
/// that a background writer's are seen, but not those of the log.
std::vector<intercept::Hook> io_hooks();

/// The bytes written since the last call.
std::uint64_t take_written_bytes();

/// The objects to rebind: all but the C library, the loader and another foamscope monitor.
bool is_monitored_object(std::string_view path);

}  // namespace foamscope::monitor
