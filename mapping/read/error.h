#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foamscope::mapping {

/// Why an input cannot be used, in words for the user.
struct ReadError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A piece of an input for a message: in quotes, short, and safe to print.
inline std::string shown(std::string_view text) {
    constexpr std::size_t longest = 40;
    std::string safe(text.substr(0, longest));
    std::ranges::replace_if(
        safe, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return "'" + safe + (text.size() > longest ? "...'" : "'");
}

}  // namespace foamscope::mapping
