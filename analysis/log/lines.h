// Bytes to lines, in fixed memory: plain or gzipped, UTF-8 or UTF-16, with any line ends.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foamscope::analysis::logs {

/// Input that is no log, or is past a limit. The message is the cause, without the file's name.
struct Refused : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Fills the front of a buffer, and returns how much of it; 0 at the end.
using Source = std::function<std::size_t(std::span<char>)>;

class Lines {
public:
    /// Both throw Refused.
    explicit Lines(Source source);
    /// The line is valid until the next call. One over 64 KiB comes as an empty one.
    std::optional<std::string_view> next();

    ~Lines();
    Lines(const Lines&) = delete;
    Lines& operator=(const Lines&) = delete;

    /// True if the latest line had no end, and so may lack a part.
    [[nodiscard]] bool was_cut() const { return was_cut_; }
    [[nodiscard]] std::uint64_t stored_bytes() const;
    [[nodiscard]] std::uint64_t text_bytes() const { return text_bytes_; }
    /// Why the text ended before the file did. Empty if it did not.
    [[nodiscard]] const std::string& damage() const;

private:
    class Unpacker;

    bool refill();
    void append(std::string_view bytes);

    std::unique_ptr<Unpacker> bytes_;
    std::string text_;
    std::size_t begin_ = 0;
    std::uint64_t text_bytes_ = 0;
    std::optional<std::size_t> low_byte_;  ///< Its place in a unit of UTF-16.
    char line_end_ = '\n';
    bool was_cut_ = false;
};

}  // namespace foamscope::analysis::logs
