// One transfer, copied by its receiver and its sender at once.
#pragma once

#include "comm/transport/board.h"

namespace foamscope::transport {

/// What a receiver fetches: all of a message, or a part from `offset` on.
struct Fetch {
    Ticket source;
    std::uint64_t offset = 0;
    std::span<std::byte> destination;
};

struct Fetched {
    std::error_code error;
    std::uint64_t helped_bytes = 0;
};

Fetched fetch_alone(Engine& engine, const Fetch& fetch) noexcept;

/// The receiver's side, which starts at `own_end`. It finishes alone if the sender is busy or
/// fails. Whatever the outcome, the sender has let go of the destination when this returns.
Fetched fetch_with_help(Engine& engine, const Fetch& fetch, Board& senders, std::size_t slot_index,
                        End own_end) noexcept;

/// What a sender has lent a slot for.
struct Loan {
    Engine* engine = nullptr;
    std::span<std::byte> message;
};

/// The sender's side: copies chunks until none is left. Another thread may lend the slot anew
/// meanwhile, so `loan` is read only while a chunk is held.
std::error_code help(Slot& slot, const Loan& loan) noexcept;

}  // namespace foamscope::transport
