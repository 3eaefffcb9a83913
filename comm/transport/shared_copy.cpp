#include "comm/transport/shared_copy.h"

#include <sched.h>

#include <chrono>

namespace foamscope::transport {
namespace {

struct ByteRange {
    std::uint64_t offset;
    std::uint64_t size;
};

ByteRange bytes_of(Chunk chunk, std::uint64_t total) {
    const auto offset = chunk.begin * block_bytes;
    return {offset, std::min(chunk.end * block_bytes, total) - offset};
}

// Left to a later call into MPI, this wait would hold up the sender while the receiver computes.
void wait_for_sender(const Slot& slot, std::uint32_t blocks) {
    using Clock = std::chrono::steady_clock;
    const auto patience_ends = Clock::now() + std::chrono::microseconds(50);
    while (slot.settled_blocks.load(std::memory_order_acquire) != blocks) {
        // The sender may be waiting for this very core.
        if (Clock::now() > patience_ends) {
            sched_yield();
        }
    }
}

}  // namespace

Fetched fetch_alone(Engine& engine, const Fetch& fetch) noexcept {
    return {engine.copy(fetch.source, fetch.offset, fetch.destination, Access::read)};
}

Fetched fetch_with_help(Engine& engine, const Fetch& fetch, Board& senders, std::size_t slot_index,
                        End own_end) noexcept {
    const auto total = fetch.destination.size();
    Exposure destination;
    if (total > max_transfer_bytes ||
        engine.expose(fetch.destination, Access::write, destination)) {
        return fetch_alone(engine, fetch);
    }
    auto& slot = senders.slots[slot_index];
    slot.settled_blocks.store(0, std::memory_order_relaxed);
    slot.sender_has_failed.store(false, std::memory_order_relaxed);
    slot.senders_end.store(opposite(own_end), std::memory_order_relaxed);
    slot.offset = fetch.offset;
    slot.size = total;
    slot.destination = destination.ticket;
    slot.claims.open(blocks_in(total));
    senders.open_slots.fetch_or(std::uint64_t{1} << slot_index, std::memory_order_release);

    auto senders_blocks = blocks_in(total);
    Fetched fetched{{}, total};
    for (Chunk chunk; !fetched.error && (chunk = slot.claims.claim(own_end)).size() > 0;) {
        const auto [offset, size] = bytes_of(chunk, total);
        senders_blocks -= chunk.size();
        fetched.helped_bytes -= size;
        fetched.error = engine.copy(fetch.source, fetch.offset + offset,
                                    fetch.destination.subspan(offset, size), Access::read);
    }
    if (fetched.error) {
        senders_blocks -= slot.claims.close().size();
    }
    wait_for_sender(slot, senders_blocks);
    if (!fetched.error && slot.sender_has_failed.load(std::memory_order_relaxed)) {
        return fetch_alone(engine, fetch);
    }
    return fetched;
}

std::error_code help(Slot& slot, const Loan& loan) noexcept {
    std::error_code error;
    while (!error) {
        const auto chunk = slot.claims.claim(slot.senders_end.load(std::memory_order_relaxed));
        if (chunk.size() == 0) {
            break;
        }
        const auto [offset, size] = bytes_of(chunk, slot.size);
        error = loan.engine->copy(slot.destination, offset,
                                  loan.message.subspan(slot.offset + offset, size), Access::write);
        if (error) {
            slot.sender_has_failed.store(true, std::memory_order_relaxed);
        }
        slot.settled_blocks.fetch_add(chunk.size(), std::memory_order_release);
    }
    return error;
}

}  // namespace foamscope::transport
