// Reads what has been appended to one file of a capture.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "format/scanner.h"

namespace foamscope::analysis::live {

class FileTail {
public:
    struct Reader {
        std::function<void(std::uint64_t bytes)> on_growth;  ///< Before the blocks.
        std::function<void(format::Block&&)> on_block;
        std::function<void(const format::Skimmed&)> on_trace;
    };

    enum class Change : std::uint8_t {
        none,
        grew,
        lost,  ///< What was read is no longer there: the file is gone, shorter or another.
    };

    explicit FileTail(std::filesystem::path file) : file_(std::move(file)) {}

    /// Throws format::CaptureError if the file's format is too new.
    Change read(const Reader& reader);

    [[nodiscard]] const std::filesystem::path& file() const { return file_; }

    /// In Unix seconds, by the file system's clock.
    [[nodiscard]] double written_s() const { return written_s_; }

    /// A half-written block at the end counts only if `is_final`.
    [[nodiscard]] std::optional<std::string> problem(bool is_final) const;

private:
    std::filesystem::path file_;
    std::uint64_t offset_ = 0;
    std::uint64_t size_ = 0;
    double written_s_ = 0;
    std::string fingerprint_;
    std::uint64_t damaged_bytes_ = 0;
    int error_ = 0;
};

}  // namespace foamscope::analysis::live
