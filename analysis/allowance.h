// How much memory a capture may make us use. Compression would otherwise let a small file fill it.
#pragma once

#include <cstdint>

#include "format/bytes.h"

namespace foamscope::analysis {

/// A guess at what a container's node and its numbers take, beside the text.
inline constexpr std::uint64_t entry_bytes = 256;

class Allowance {
public:
    /// Long runs and runs of many ranks need more, and their files show it.
    void grant_for_file(std::uint64_t file_bytes) { limit_ += 4 * file_bytes; }

    /// For memory that is in use already. The next spend() answers for it.
    void note(std::uint64_t bytes) { used_ += bytes; }

    void give_back(std::uint64_t bytes) { used_ -= is_spent() ? 0 : bytes; }

    /// Once it is, it stays so until the next file.
    [[nodiscard]] bool is_spent() const { return used_ > limit_; }

    /// Throws format::Malformed beyond the limit.
    void spend(std::uint64_t bytes) {
        note(bytes);
        if (is_spent()) {
            throw format::Malformed(
                "what it holds exceeds the limit of 256 MiB and four times its size");
        }
    }

private:
    std::uint64_t limit_ = 256U << 20U;
    std::uint64_t used_ = 0;
};

}  // namespace foamscope::analysis
