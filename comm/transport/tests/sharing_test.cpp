#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstring>
#include <thread>

#include "comm/transport/shared_copy.h"

namespace foamscope::transport {
namespace {

RC_GTEST_PROP(Claims, ShareOutEachBlockOnceWhoeverAsks, ()) {
    const auto blocks = *rc::gen::inRange<std::uint32_t>(0, 20'000);
    Claims claims{};
    claims.open(blocks);
    Chunk left{0, blocks};
    while (left.size() > 0) {
        const auto end = *rc::gen::element(End::front, End::back);
        const auto chunk = claims.claim(end);
        RC_ASSERT(chunk.size() > 0U);
        RC_ASSERT(chunk.size() <= std::min(left.size(), Claims::max_blocks));
        if (end == End::front) {
            RC_ASSERT(std::exchange(left.begin, chunk.end) == chunk.begin);
        } else {
            RC_ASSERT(std::exchange(left.end, chunk.begin) == chunk.end);
        }
    }
    RC_ASSERT(claims.claim(End::front).size() + claims.claim(End::back).size() == 0U);
}

TEST(Claims, LeaveHalfOfASmallTransferToTheOtherSide) {
    Claims claims{};
    claims.open(16);
    EXPECT_EQ(claims.claim(End::front).size(), 8U);
    EXPECT_EQ(claims.close().size(), 8U);
    EXPECT_EQ(claims.claim(End::back).size(), 0U);
}

// Copies within this process. It runs `meanwhile` before each copy, which fails if that is false.
class LocalEngine final : public Engine {
public:
    std::function<bool()> meanwhile = [] { return true; };
    std::uint64_t copied = 0;

    std::error_code expose(std::span<std::byte> buffer, Access /*access*/,
                           Exposure& exposure) noexcept override {
        exposure.ticket.address = address_of(buffer.data());
        return {};
    }

    std::error_code copy(const Ticket& ticket, std::size_t offset, std::span<std::byte> local,
                         Access access) noexcept override {
        if (!meanwhile()) {
            return make_error_code(std::errc::operation_not_permitted);
        }
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        auto* there = reinterpret_cast<std::byte*>(ticket.address) + offset;
        std::memcpy(access == Access::read ? local.data() : there,
                    access == Access::read ? there : local.data(), local.size());
        copied += local.size();
        return {};
    }
};

struct Transfer {
    explicit Transfer(std::size_t size) : message(size), destination(size) {
        for (std::size_t at = 0; at < size; at += 61) {
            message[at] = static_cast<std::byte>(at % 251 + 1);
        }
    }

    Fetched fetch(std::size_t offset = 0, End end = End::front) {
        return fetch_with_help(receivers,
                               {{.address = address_of(message.data())},
                                offset,
                                std::span(destination).subspan(offset)},
                               *board, 3, end);
    }

    std::error_code help_out() { return help(board->slots[3], {&senders, message}); }

    std::vector<std::byte> message;
    std::vector<std::byte> destination;
    LocalEngine receivers;
    LocalEngine senders;
    std::unique_ptr<Board> board = std::make_unique<Board>();
};

RC_GTEST_PROP(SharedCopy, CopiesEachByteOnceWheneverTheSenderJoins, ()) {
    Transfer transfer(*rc::gen::inRange<std::size_t>(1, 3'000'000));
    const auto offset = *rc::gen::inRange<std::size_t>(0, transfer.message.size());
    auto chunks_before_help = *rc::gen::inRange(0, 6);
    transfer.receivers.meanwhile = [&] {
        if (chunks_before_help-- == 0) {
            return !transfer.help_out();
        }
        return true;
    };
    const auto fetched = transfer.fetch(offset, *rc::gen::element(End::front, End::back));
    RC_ASSERT(!fetched.error);
    RC_ASSERT(fetched.helped_bytes == transfer.senders.copied);
    RC_ASSERT(transfer.receivers.copied + transfer.senders.copied + offset ==
              transfer.message.size());
    std::fill_n(transfer.message.begin(), offset, std::byte{});
    RC_ASSERT(std::memcmp(transfer.destination.data(), transfer.message.data(),
                          transfer.message.size()) == 0);
}

TEST(SharedCopy, MakesUpForASenderThatFails) {
    Transfer transfer(4 << 20);
    transfer.senders.meanwhile = [&] { return transfer.senders.copied == 0; };
    std::error_code senders_error;
    transfer.receivers.meanwhile = [&] {
        senders_error = senders_error ? senders_error : transfer.help_out();
        return true;
    };
    const auto fetched = transfer.fetch();
    EXPECT_EQ(senders_error, std::errc::operation_not_permitted);
    EXPECT_FALSE(fetched.error);
    EXPECT_EQ(fetched.helped_bytes, 0U);
    EXPECT_TRUE(transfer.destination == transfer.message);
}

TEST(SharedCopy, AReceiverThatFailsWaitsForTheSendersChunk) {
    Transfer transfer(1 << 20);
    std::atomic<bool> sender_has_begun = false;
    transfer.senders.meanwhile = [&] {
        sender_has_begun = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        return true;
    };
    std::jthread sender;
    transfer.receivers.meanwhile = [&] {
        sender = std::jthread([&] { EXPECT_FALSE(transfer.help_out()); });
        while (!sender_has_begun) {
            std::this_thread::yield();
        }
        return false;
    };
    EXPECT_EQ(transfer.fetch().error, std::errc::operation_not_permitted);
    const auto copied = transfer.senders.copied;
    sender.join();
    EXPECT_GT(copied, 0U);
    EXPECT_EQ(transfer.senders.copied, copied);
}

}  // namespace
}  // namespace foamscope::transport
