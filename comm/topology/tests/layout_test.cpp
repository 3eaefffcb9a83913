#include "comm/topology/layout.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "comm/topology/parcel.h"

namespace foamscope::topology {
namespace {

constexpr std::uint32_t cores_of_host = 16;

// Two sockets, each with two of one part and four of the other. A core has the processors n and
// n + 16.
mapping::Host host_named(std::string name, bool caches_hold_memories) {
    mapping::Host host{std::move(name), {}};
    for (std::uint32_t core = 0; core < cores_of_host; ++core) {
        host.cores.push_back({core,
                              {core, core + cores_of_host},
                              core / 8,
                              core / (caches_hold_memories ? 2 : 4),
                              core / (caches_hold_memories ? 4 : 2)});
    }
    return host;
}

// The cores of the smallest part that holds both bindings: 2, 4, 8 or 16; 32 between hosts.
std::uint32_t width_around(const Whereabouts& one, const Whereabouts& other) {
    std::uint32_t width = 2;
    for (; width <= cores_of_host; width *= 2) {
        std::set<std::uint32_t> parts;
        for (const auto* rank : {&one, &other}) {
            for (const auto cpu : rank->cpus) {
                parts.insert(cpu % cores_of_host / width);
            }
        }
        if (one.host == other.host && parts.size() == 1) {
            break;
        }
    }
    return width;
}

std::size_t level_of(const Layout& layout, std::size_t one, std::size_t other) {
    return layout.machine.level_between(layout.placement[one], layout.placement[other]);
}

std::uint32_t any_below(std::uint32_t end) {
    return *rc::gen::resize(100, rc::gen::inRange(0U, end));
}

std::vector<Whereabouts> any_ranks() {
    std::vector<Whereabouts> ranks(1 + any_below(24));
    for (auto& rank : ranks) {
        rank.host = any_below(3) == 0 ? "a" : "b";
        const auto first = any_below(2 * cores_of_host);
        rank.cpus.resize(std::min(1 + any_below(2) * any_below(9), 2 * cores_of_host - first));
        std::iota(rank.cpus.begin(), rank.cpus.end(), first);
    }
    return ranks;
}

Layout on_two_hosts(const std::vector<Whereabouts>& ranks, bool caches_hold_memories = false) {
    return layout_of(
        ranks, {host_named("a", caches_hold_memories), host_named("b", caches_hold_memories)});
}

TEST(Layout, RanksMeetInTheSmallestPartThatHoldsBothBindings) {
    EXPECT_TRUE(rc::check([](bool caches_hold_memories) {
        const auto ranks = any_ranks();
        const auto layout = on_two_hosts(ranks, caches_hold_memories);
        RC_ASSERT(std::set(layout.placement.begin(), layout.placement.end()).size() ==
                  ranks.size());
        RC_ASSERT(layout.machine.size() == ranks.size());
        // Hosts are taken one by one: they may show the nesting of their parts differently.
        for (const std::string host : {"a", "b"}) {
            std::set<std::pair<std::uint32_t, std::size_t>> levels_by_width;
            for (std::size_t one = 0; one < ranks.size(); ++one) {
                const auto& slot = layout.machine.slots[layout.placement[one]];
                RC_ASSERT(layout.machine.hosts[slot.host] == ranks[one].host);
                for (std::size_t other = 0; other < one && ranks[one].host == host; ++other) {
                    levels_by_width.emplace(width_around(ranks[one], ranks[other]),
                                            level_of(layout, one, other));
                }
            }
            const auto is_not_below = [](auto& inner, auto& outer) {
                return inner.first == outer.first || inner.second >= outer.second;
            };
            RC_ASSERT(std::ranges::adjacent_find(levels_by_width, is_not_below) ==
                      levels_by_width.end());
        }
    }));
}

TEST(Layout, UnknownBindingsAndUnknownHardwareShareOnlyTheHost) {
    const std::vector<Whereabouts> ranks{{"a", {0}}, {"a", {1}}, {"a", {}},  {"a", {0, 999}},
                                         {"b", {0}}, {"b", {1}}, {"a", {15}}};
    const auto layout = layout_of(ranks, {host_named("a", false), {"b", {}}});
    const auto across_sockets = level_of(layout, 0, 6);
    EXPECT_LT(level_of(layout, 0, 1), across_sockets);
    EXPECT_EQ(level_of(layout, 0, 2), across_sockets);
    EXPECT_EQ(level_of(layout, 0, 3), across_sockets);
    EXPECT_EQ(level_of(layout, 4, 5), across_sockets);
    EXPECT_GT(level_of(layout, 0, 4), across_sockets);
}

TEST(Layout, APartThatHasTravelledKeepsItsDistances) {
    EXPECT_TRUE(rc::check([] {
        const auto whole = on_two_hosts(any_ranks());
        std::vector<int> ranks;
        for (std::uint32_t rank = 0; rank < whole.placement.size(); rank += 1 + any_below(3)) {
            ranks.insert(any_below(2) == 0 ? ranks.begin() : ranks.end(), static_cast<int>(rank));
        }
        auto sent = part_of(whole, ranks);
        const auto part = unpacked<Layout>(packed(sent));
        RC_ASSERT(part.machine.size() == ranks.size());
        const auto slot_of = [&](std::size_t rank) {
            return whole.placement[static_cast<std::size_t>(ranks[rank])];
        };
        for (std::size_t one = 0; one < ranks.size(); ++one) {
            for (std::size_t other = 0; other < one; ++other) {
                RC_ASSERT(part.machine.distance(part.placement[one], part.placement[other]) ==
                          whole.machine.distance(slot_of(one), slot_of(other)));
            }
        }
    }));
}

}  // namespace
}  // namespace foamscope::topology
