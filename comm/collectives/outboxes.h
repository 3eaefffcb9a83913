// Edges of a tree that lie inside a host: each rank writes to its own outbox, and others read it.
//
// All ranks of a communicator number the segments of its calls alike. That number picks the slot
// and stamps it, so a reader need not know what else the writer has sent, or to whom.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "comm/collectives/messages.h"
#include "comm/collectives/shared_memory.h"

namespace foamscope::collectives {

/// An allreduce flows both ways at once, and neither way may wait for the other's slots.
enum class Way : std::uint8_t { up, down };

class Outboxes {
    template <std::size_t Size, std::size_t Alignment>
    struct alignas(128) Slot {  // Processors fetch cache lines in pairs.
        static constexpr std::size_t capacity = Size;

        std::atomic<std::uint64_t> stamp;
        std::atomic<std::uint32_t> readers;  ///< Who have yet to finish with it.
        alignas(Alignment) std::array<std::byte, Size> data;
    };
    static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

    // A few numbers travel in the stamp's own cache line, and their writer can run far ahead.
    using SmallSlot = Slot<240, 16>;
    struct Ring {
        std::array<SmallSlot, 64> small;
        std::array<Slot<segment_bytes, 64>, window> large;
    };
    struct alignas(4096) Outbox {
        std::array<Ring, 2> ways;
    };

public:
    static constexpr std::size_t bytes_each = sizeof(Outbox);

    Outboxes(const Wire& wire, SharedMemory memory, std::size_t seat)
        : wire_(wire), memory_(std::move(memory)), seat_(seat) {}

    /// Numbers start at 1, and rise.
    void write(Way way, std::uint64_t number, ConstBytes data, std::uint32_t readers) {
        with_slot(seat_, way, number, data.size(), [&](auto& slot) {
            for (unsigned turn = 0; slot.readers.load(std::memory_order_acquire) != 0; ++turn) {
                wire_.idle(turn);
            }
            std::ranges::copy(data, slot.data.begin());
            slot.readers.store(readers, std::memory_order_relaxed);
            slot.stamp.store(number, std::memory_order_release);
        });
    }

    /// Calls `use` with the bytes, where they lie.
    void read(std::size_t seat, Way way, std::uint64_t number, std::size_t bytes, auto use) {
        with_slot(seat, way, number, bytes, [&](auto& slot) {
            for (unsigned turn = 0; slot.stamp.load(std::memory_order_acquire) != number; ++turn) {
                wire_.idle(turn);
            }
            use(ConstBytes(slot.data.data(), bytes));
            slot.readers.fetch_sub(1, std::memory_order_release);
        });
    }

private:
    void with_slot(std::size_t seat, Way way, std::uint64_t number, std::size_t bytes, auto act) {
        auto& outbox = reinterpret_cast<Outbox*>(memory_.get())[seat];
        auto& ring = outbox.ways[static_cast<std::size_t>(way)];
        if (bytes <= SmallSlot::capacity) {
            act(ring.small[number % ring.small.size()]);
        } else {
            act(ring.large[number % ring.large.size()]);
        }
    }

    const Wire& wire_;
    SharedMemory memory_;
    std::size_t seat_;
};

}  // namespace foamscope::collectives
