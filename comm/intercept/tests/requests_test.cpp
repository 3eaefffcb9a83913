#include "comm/intercept/requests.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <memory>
#include <random>

namespace foamscope::intercept {
namespace {

// Twice as many handles as fit, so the table runs full and its chains grow long.
RC_GTEST_PROP(RequestTable, BehavesAsABoundedMap, (std::uint32_t seed)) {
    std::mt19937_64 random(seed);
    std::vector<std::uintptr_t> handles(2 * RequestTable::capacity);
    std::generate(handles.begin(), handles.end(), std::ref(random));
    const auto table = std::make_unique<RequestTable>();
    std::map<std::uintptr_t, std::uint64_t> model;
    for (std::uint64_t turn = 0; turn < 20'000; ++turn) {
        const auto handle = handles[random() % handles.size()];
        if (random() % 3 == 0) {
            table->erase(handle);
            model.erase(handle);
            continue;
        }
        const bool fits = model.contains(handle) || model.size() < RequestTable::capacity;
        if (table->put({.handle = handle, .bytes = turn, .kind = Request::Kind::receive}) != fits) {
            RC_FAIL("put() is wrong about having room");
        }
        if (fits) {
            model[handle] = turn;
        }
    }
    std::map<std::uintptr_t, std::uint64_t> found;
    for (const auto handle : handles) {
        if (const auto* request = table->find(handle)) {
            found[handle] = request->bytes;
        }
    }
    RC_ASSERT(found == model);
}

RC_GTEST_PROP(ChannelTable, CountsEachChannelApartUntilItIsFull, (std::uint32_t seed)) {
    std::mt19937 random(seed);
    static ChannelTable table;
    table.reset(1);
    const auto below = [&](std::uint32_t limit) {
        return static_cast<std::uint32_t>(random() % limit);
    };
    std::map<std::array<std::uint32_t, 4>, std::uint32_t> model;
    for (int turn = 0; turn < 10'000; ++turn) {
        const std::array key{below(3), below(40), below(40), 1 + below(2)};
        const bool fits = model.contains(key) || model.size() < 4096;
        const Channel channel{key[0], key[1], key[2], static_cast<Channel::Kind>(key[3])};
        if (table.count(channel)++ != (fits ? model[key]++ : 0)) {
            RC_FAIL("a message has the wrong number");
        }
    }
    RC_ASSERT(model.size() == 4096U);
}

TEST(ChannelTable, MakesRoomFromFreedCommunicatorsAndKeepsTheOthers) {
    static ChannelTable table;
    table.reset(1);
    for (std::uint32_t communicator = 1; communicator <= 1000; ++communicator) {
        for (std::uint32_t peer = 0; peer < 50; ++peer) {
            ASSERT_EQ(table.count({0, peer, 0, Channel::Kind::sends})++, communicator - 1);
            ++table.count({communicator, peer, 0, Channel::Kind::sends});
            ASSERT_EQ(table.count({communicator, peer, 0, Channel::Kind::sends}), 1U);
        }
        table.forget(communicator);
    }
}

}  // namespace
}  // namespace foamscope::intercept
