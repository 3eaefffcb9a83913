#pragma once

#include <string>
#include <string_view>

namespace foamscope::mapping {

/// The text as one word of a shell's command, with no character that would drive a terminal.
std::string shell_word(std::string_view text);

}  // namespace foamscope::mapping
