// Numbers each message and collective, traced or not. MPI keeps the messages of one communicator,
// sender and tag in order, so both ends come to the same number without telling each other.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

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
        freed_count_ = 0;
    }

    /// The number of the channel's next message. Inlined, the key stays in registers; passed
    /// through memory, it costs a stalled load.
    [[gnu::always_inline]] std::uint32_t& count(const Channel& channel) {
        auto& slot = locate(channel);
        return slot.channel.kind == Channel::Kind::none ? add(channel) : slot.count;
    }

    /// The communicator's channels will not be used again, and may make room for others.
    void forget(std::uint32_t communicator) {
        freed_[freed_count_++] = communicator;
        if (freed_count_ == freed_.size()) {
            purge();
        }
    }

private:
    struct Slot {
        Channel channel;
        std::uint32_t count = 0;
    };

    [[gnu::always_inline]] Slot& locate(const Channel& channel) {
        const auto mask = slots_.size() - 1;
        auto at = channel.hash() & mask;
        while (slots_[at].channel != channel && slots_[at].channel.kind != Channel::Kind::none) {
            at = (at + 1) & mask;
        }
        return slots_[at];
    }

    [[gnu::cold]] std::uint32_t& add(Channel channel) {
        if (room_ == 0 && freed_count_ > 0) {
            purge();
        }
        if (room_ == 0) {
            return overflow_ = 0;
        }
        --room_;
        return (locate(channel) = {channel, 0}).count;
    }

    // Going round from an empty slot, each entry is put back no later than where it was.
    void purge() {
        const auto freed = std::span(freed_).first(std::exchange(freed_count_, 0));
        std::ranges::sort(freed);
        const auto start = static_cast<std::size_t>(&locate({}) - slots_.data());
        for (std::size_t step = 1; step < slots_.size(); ++step) {
            const auto slot = std::exchange(slots_[(start + step) % slots_.size()], {});
            if (slot.channel.kind == Channel::Kind::none) {
                continue;
            }
            if (std::ranges::binary_search(freed, slot.channel.communicator)) {
                ++room_;
            } else {
                locate(slot.channel) = slot;
            }
        }
    }

    std::array<std::uint32_t, 256> freed_{};
    std::size_t freed_count_ = 0;
    std::span<Slot> slots_;
    std::size_t room_ = 0;
    std::uint32_t overflow_ = 0;
};

/// Only the tally's owner touches it.
extern constinit ChannelTable channels;

}  // namespace foamscope::intercept
