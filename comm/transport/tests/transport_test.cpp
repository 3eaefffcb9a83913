#include "comm/transport/transport.h"

#include <gmock/gmock.h>

namespace foamscope::transport {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Two ends in one process, which may always attach to its own memory.
class TwoEnds : public testing::Test {
protected:
    void join(const std::function<void(Card&)>& alter_senders = [](Card&) {}) {
        std::vector cards{sender.card(), receiver.card()};
        alter_senders(cards[0]);
        sender.join(cards, 0);
        receiver.join(cards, 1);
    }

    Settings settings() {
        return {.mode = Mode::cma, .warn = [this](const auto& text) { warnings.push_back(text); }};
    }

    std::vector<std::string> warnings;
    Status senders_status;
    Status receivers_status;
    Transport sender{settings(), senders_status};
    Transport receiver{settings(), receivers_status};
    std::vector<std::byte> message{default_min_bytes, std::byte{7}};
    std::vector<std::byte> destination{default_min_bytes};
};

TEST_F(TwoEnds, CarryAMessageFromTheLeastSizeOn) {
    join();
    EXPECT_FALSE(sender.offer(std::span(message).subspan(1)));
    const auto offered = sender.offer(message);
    ASSERT_TRUE(offered);
    EXPECT_FALSE(sender.progress());
    EXPECT_TRUE(receiver.fetch(offered->offer, 0, destination));
    EXPECT_TRUE(sender.progress()) << "the receiver has called for help";
    EXPECT_TRUE(destination == message);
    const auto& moved = receivers_status.moved[index_of(EngineKind::cma)];
    EXPECT_EQ(moved.messages, 1U);
    EXPECT_EQ(moved.bytes, message.size());
    EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(TwoEnds, ASenderThatStaysBusyIsAskedNowAndThen) {
    join();
    const auto offer = sender.offer(message)->offer;
    std::vector<int> asked;
    for (int index = 0; index < 20; ++index) {
        EXPECT_TRUE(receiver.fetch(offer, 0, destination));
        if (sender.progress()) {
            asked.push_back(index);
        }
    }
    EXPECT_THAT(asked, ElementsAre(0, 1, 8, 16));
}

TEST_F(TwoEnds, ServeMoreOffersThanThereAreSlots) {
    join();
    for (std::size_t slot = 0; slot < Board::slot_count; ++slot) {
        EXPECT_EQ(sender.offer(message)->offer.slot, slot);
    }
    const auto extra = sender.offer(message)->offer;
    EXPECT_EQ(extra.slot, Offer::no_slot);
    EXPECT_TRUE(receiver.fetch(extra, 0, destination));
    EXPECT_TRUE(destination == message);
    sender.withdraw(extra);
    sender.withdraw({.source = {}, .slot = 17});
    EXPECT_EQ(sender.offer(message)->offer.slot, 17);
}

TEST_F(TwoEnds, AReceiverThatCannotReachTheBoardCopiesAlone) {
    join([](Card& card) { ++card.board.inode; });
    EXPECT_TRUE(receiver.fetch(sender.offer(message)->offer, 0, destination));
    EXPECT_FALSE(sender.progress());
    EXPECT_TRUE(destination == message);
}

TEST_F(TwoEnds, ABadBufferFailsAloneAndIsToldOnce) {
    join();
    auto offer = sender.offer(message)->offer;
    offer.source.address = 8;
    EXPECT_FALSE(receiver.fetch(offer, 0, destination));
    EXPECT_FALSE(receiver.fetch(offer, 0, destination));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("the engine cma failed (Bad address)")));
    EXPECT_TRUE(sender.offer(message));
}

TEST_F(TwoEnds, StayOutAcrossPidNamespaces) {
    join([](Card& card) { ++card.pid_namespace; });
    EXPECT_FALSE(sender.offer(message));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("one PID namespace")));
    EXPECT_EQ(receivers_status.shortfall.data(), warnings.at(0));
}

}  // namespace
}  // namespace foamscope::transport
