#pragma once

#include <functional>
#include <string_view>

namespace foamscope::analysis {

/// Told often, on the caller's thread, how far a long task has come, from 0 to 1. May be empty.
using Progress = std::function<void(std::string_view task, double done)>;

}  // namespace foamscope::analysis
