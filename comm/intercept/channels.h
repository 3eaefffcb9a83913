// Numbers each message and collective, traced or not. MPI keeps the messages of one communicator,
// sender and tag in order, so both ends come to the same number without telling each other.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace foamscope::intercept {

struct Channel {
    enum class Kind : std::uint32_t { none, sends, receives, collectives, creations };

    std::uint32_t communicator = 0;
    std::uint32_t peer = 0;  ///< A world rank; for collectives, the number of members.
    std::uint32_t tag = 0;
    Kind kind = Kind::none;

    bool operator==(const Channel&) const = default;

    [[nodiscard]] std::uint64_t hash() const {
        const auto ends = std::uint64_t{peer} * 8 + static_cast<std::uint32_t>(kind);
        return ((std::uint64_t{communicator} << 32U | tag) + ends * 0x2545F4914F6CDD1DU) *
                   0x9E3779B97F4A7C15U >>
               32U;
    }
};

/// A fixed hash table. In a channel that finds it full, every message has the number 0, which is
/// still right for the usual cause: a new tag for each message.
class ChannelTable {
public:
    /// Empties the table, with room for several tags to and from each of `world_size` ranks.
    void reset(std::size_t world_size) {
        const auto size = std::bit_ceil(std::max<std::size_t>(8192, 16 * world_size));
        if (slots_.size() < size) {
            slots_ = {new Slot[size], size};  // Never freed, like the tally's peers.
        }
        std::fill(slots_.begin(), slots_.end(), Slot{});
        room_ = slots_.size() / 2;
    }

    /// The number of the channel's next message. Inlined, the key stays in registers; passed
    /// through memory, it costs a stalled load.
    [[gnu::always_inline]] std::uint32_t& count(const Channel& channel) {
        const auto mask = slots_.size() - 1;
        auto at = channel.hash() & mask;
        for (; slots_[at].channel.kind != Channel::Kind::none; at = (at + 1) & mask) {
            if (slots_[at].channel == channel) [[likely]] {
                return slots_[at].count;
            }
        }
        if (room_ == 0) {
            return overflow_ = 0;
        }
        --room_;
        slots_[at].channel = channel;
        return slots_[at].count;
    }

private:
    struct Slot {
        Channel channel;
        std::uint32_t count = 0;
    };

    std::span<Slot> slots_;
    std::size_t room_ = 0;
    std::uint32_t overflow_ = 0;
};

/// Only the tally's owner touches it.
extern constinit ChannelTable channels;

}  // namespace foamscope::intercept
