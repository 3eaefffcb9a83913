// Shares out a transfer's bytes between two who copy at once, one from each end.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace foamscope::transport {

enum class End : std::uint8_t { front, back };

constexpr End opposite(End end) { return end == End::front ? End::back : End::front; }

/// Counted in blocks, of which a transfer's last may be short. Less aligned, clang would leave
/// its atomic operations to a library.
struct alignas(std::uint64_t) Chunk {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] constexpr std::uint32_t size() const { return end - begin; }
};

inline constexpr std::uint64_t block_bytes = 4096;
inline constexpr std::uint64_t max_transfer_bytes = block_bytes * UINT32_MAX;

constexpr std::uint32_t blocks_in(std::uint64_t bytes) {
    return static_cast<std::uint32_t>((bytes + block_bytes - 1) / block_bytes);
}

/// It may lie in shared memory. All zeros mean that there is nothing to claim.
class Claims {
public:
    /// Each chunk costs a system call, and the last one keeps the other side waiting. So chunks
    /// shrink as the ends meet.
    static constexpr std::uint32_t min_blocks = 128;
    static constexpr std::uint32_t max_blocks = 1024;

    /// What was written before this is seen by whoever claims a chunk.
    void open(std::uint32_t blocks) {
        least_.store(std::min(min_blocks, blocks - blocks / 2), std::memory_order_relaxed);
        left_.store({0, blocks}, std::memory_order_release);
    }

    /// An empty chunk once all is claimed.
    Chunk claim(End end) {
        for (auto left = left_.load(std::memory_order_acquire); left.size() > 0;) {
            const auto least = least_.load(std::memory_order_relaxed);
            const auto size = std::min(left.size(), std::clamp(left.size() / 2, least, max_blocks));
            const auto cut = end == End::front ? left.begin + size : left.end - size;
            const Chunk front{left.begin, cut};
            const Chunk back{cut, left.end};
            if (left_.compare_exchange_weak(left, end == End::front ? back : front,
                                            std::memory_order_acquire)) {
                return end == End::front ? front : back;
            }
        }
        return {};
    }

    /// Claims all that is left.
    Chunk close() { return left_.exchange({}, std::memory_order_acquire); }

private:
    static_assert(std::atomic<Chunk>::is_always_lock_free);

    std::atomic<Chunk> left_;
    std::atomic<std::uint32_t> least_;
};

}  // namespace foamscope::transport
