// From a file to text. All throw ReadError.
#pragma once

#include <filesystem>
#include <string>

namespace foamscope::mapping {

/// For all but graphs.
inline constexpr std::size_t max_text_bytes = std::size_t{64} << 20U;

/// Of a regular file or a pipe. A pipe that nobody writes to is empty.
std::string read_bytes(const std::filesystem::path& file, std::size_t limit);

/// Without a byte order mark, with one byte for each ASCII character, and with '\n' in each line
/// end. `origin` names the bytes in messages.
std::string text_of(std::string bytes, const std::string& origin);

inline std::string read_text(const std::filesystem::path& file) {
    return text_of(read_bytes(file, max_text_bytes), file.string());
}

[[noreturn]] void fail_for_size(const std::string& origin, std::size_t limit);

}  // namespace foamscope::mapping
