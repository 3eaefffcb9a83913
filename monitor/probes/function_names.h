// Names of functions, short enough to read and to store: OpenFOAM's run to kilobytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace foamscope::monitor {

/// The symbol itself if it is not a C++ name.
std::string demangled(const std::string& symbol);

/// Without return type and parameters. Template arguments longer than `max_arguments` become
/// "<...>".
std::string shortened(std::string_view name, std::size_t max_arguments);

}  // namespace foamscope::monitor
