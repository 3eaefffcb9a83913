#include "mapping/launchers/shell.h"

#include <fmt/core.h>

namespace foamscope::mapping {

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
        return std::string(text);
    }
    const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; };
    std::string word = "'";
    for (const char letter : text) {
        if (const auto byte = static_cast<unsigned char>(letter); is_control(byte)) {
            word += fmt::format("'$'\\{:03o}''", byte);
        } else if (letter == '\'') {
            word += "'\\''";
        } else {
            word += letter;
        }
    }
    return word + "'";
}

}  // namespace foamscope::mapping
