// The shared memory in which receivers ask a sender to help with its messages.
#pragma once

#include <sys/types.h>

#include "comm/transport/claims.h"
#include "comm/transport/engine_kind.h"
#include "comm/transport/engines/engine.h"
#include "comm/transport/system.h"

namespace foamscope::transport {

/// One message's. The sender lends it out with its offer, and the receiver fills it in.
struct alignas(128) Slot {
    Claims claims;
    std::atomic<std::uint32_t> settled_blocks;  ///< Of the sender's chunks, copied or not.
    std::atomic<bool> sender_has_failed;
    std::atomic<End> senders_end;
    std::uint64_t offset;  ///< Into the message, of what the receiver fetches now.
    std::uint64_t size;
    Ticket destination;
};

/// It starts as all zeros.
struct Board {
    static constexpr std::size_t slot_count = 64;

    alignas(128) std::atomic<std::uint64_t> open_slots;  ///< A bit for each that has news.
    /// Engines that a receiver of this process's messages cannot use.
    alignas(128) ByEngine<std::atomic<bool>> is_refused;
    std::atomic<bool> host_has_warned;  ///< Only the first process's counts.
    std::array<Slot, slot_count> slots;
};

/// Where another process finds a board.
struct BoardAddress {
    pid_t pid = 0;
    int descriptor = -1;
    dev_t device = 0;
    ino_t inode = 0;
};

/// A board has no name in any file system, so a killed job leaves nothing behind.
class OwnBoard {
public:
    /// Throws a std::system_error.
    OwnBoard();

    Board& operator*() const { return *board_; }
    Board* operator->() const { return board_.get(); }
    [[nodiscard]] const BoardAddress& address() const { return address_; }

private:
    Descriptor file_;
    Mapped<Board> board_;
    BoardAddress address_;
};

/// Null if it is out of reach, as in another container.
Mapped<Board> open_board(const BoardAddress& address) noexcept;

}  // namespace foamscope::transport
