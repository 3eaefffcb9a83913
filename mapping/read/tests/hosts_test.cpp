#include <set>

#include "mapping/read/tests/support.h"

namespace foamscope::mapping {
namespace {

// So many cores to a cache, a NUMA node and a socket.
Host host_of(std::string name, std::uint32_t cores, std::uint32_t cache, std::uint32_t memory,
             std::uint32_t socket) {
    Host host{std::move(name), {}};
    for (std::uint32_t core = 0; core < cores; ++core) {
        host.cores.push_back({core, {core}, core / socket, core / memory, core / cache});
    }
    return host;
}

TEST(MachineOf, NestsThePartsAsTheHostDoes) {
    const auto outline_of = [](std::uint32_t cache, std::uint32_t memory, std::uint32_t socket) {
        const auto host = host_of("a", 32, cache, memory, socket);
        return outline(machine_of({host, {"b", host.cores}}));
    };
    EXPECT_EQ(outline_of(16, 16, 16), "socket 1 x4, host 10 x2, machine 100 x1");
    EXPECT_EQ(outline_of(4, 8, 16),
              "cache 1 x16, memory 2 x8, socket 4 x4, host 10 x2, machine 100 x1");
    EXPECT_EQ(outline_of(16, 4, 16), "memory 1 x16, socket 4 x4, host 10 x2, machine 100 x1");
    EXPECT_EQ(outline_of(8, 16, 8), "socket 1 x8, memory 10 x4, host 20 x2, machine 100 x1");
    EXPECT_EQ(outline_of(32, 32, 32), "host 1 x2, machine 100 x1");
}

TEST(MachineOf, HostsThatNestDifferentlyKeepAllTheirLevels) {
    const auto machine = machine_of({host_of("a", 16, 2, 4, 8), host_of("b", 16, 8, 2, 4)});
    for (const std::uint32_t first : {0U, 16U}) {
        for (std::uint32_t level = 0; level < 4; ++level) {
            EXPECT_EQ(machine.level_between(first, first + (1U << level)), level);
        }
    }
}

TEST(MachineOf, TheSmallestMachines) {
    EXPECT_EQ(outline(machine_of(plain_hosts({"a"}))), "host 1 x1");
    EXPECT_EQ(outline(machine_of(plain_hosts({"a"}, 3))), "host 1 x1");
    EXPECT_EQ(outline(machine_of(plain_hosts({"a", "b"}))), "machine 100 x1");
    expect_error([] { machine_of({}); }, "these hosts have 0");
    expect_error([] { machine_of(plain_hosts({"a", "b"}, max_slots / 2 + 1)); }, "have 1048578");
}

TEST(MachineOf, BringsTheHostsOfASwitchTogether) {
    const Switches switches{"f", {"switch"}, {{"a", {7}}, {"b", {3}}, {"c", {7}}, {"d", {3}}}};
    const auto machine = machine_of(plain_hosts({"a", "b", "c", "d"}), switches);
    EXPECT_EQ(machine.hosts, (Names{"a", "b", "c", "d"}));
    EXPECT_EQ(machine.slots, (std::vector<Slot>{{0}, {2}, {1}, {3}}));
    EXPECT_EQ(outline(machine), "switch 100 x2, machine 200 x1");
}

TEST(MachineOf, MatchesShortAndFullNames) {
    const Switches switches{
        "f", {"switch"}, {{"n1", {0}}, {"n2.east", {0}}, {"n3.east", {1}}, {"n3.west", {2}}}};
    const auto machine = machine_of(plain_hosts({"N1.east.org", "n3.east", "n2"}), switches);
    EXPECT_EQ(machine.slots, (std::vector<Slot>{{0}, {2}, {1}}));
    for (const auto* name : {"n2.west", "n", "n10"}) {
        expect_error([&] { machine_of(plain_hosts({name}), switches); },
                     std::string("f: it does not list the host ") + name);
    }
    expect_error([&] { machine_of(plain_hosts({"n3"}), switches); }, "n3.east or n3.west");
}

TEST(HostIndex, TakesANameWithOrWithoutItsDomain) {
    const auto matches = [](std::string_view known, std::string_view wanted) {
        HostIndex index;
        index.add(known, 0);
        return !index.find(wanted).empty();
    };
    EXPECT_TRUE(matches("N1.a.org", "n1"));
    EXPECT_FALSE(matches("n1.a", "n1.b"));
    EXPECT_FALSE(matches("10.0.0.1", "10.0.0.12"));
}

bool is_tree(const Machine& machine) {
    bool is_valid = machine.levels.back().group.back() == 0;
    const Level* below = nullptr;
    for (const auto& level : machine.levels) {
        is_valid &= level.group.size() == machine.size() && level.group[0] == 0;
        for (std::size_t slot = 1; slot < machine.size(); ++slot) {
            is_valid &= level.group[slot] - level.group[slot - 1] <=
                        (below != nullptr ? below->group[slot] - below->group[slot - 1] : 1);
        }
        is_valid &=
            below == nullptr || (below->distance < level.distance && below->group != level.group);
        below = &level;
    }
    return is_valid;
}

RC_GTEST_PROP(MachineOf, AnyHostsGiveATreeThatFollowsTheirSwitches, (std::uint32_t seed)) {
    Dice dice(seed);
    std::vector<Host> hosts(dice.roll(1, 6));
    Switches switches{"f", {"switch", "site"}, {}};
    std::size_t slots = 0;
    for (auto& host : hosts) {
        host = host_of(std::to_string(slots), dice.roll(1, 8), dice.roll(1, 8), dice.roll(1, 8),
                       dice.roll(1, 8));
        host.cores.insert(host.cores.end(), dice.roll(0, 2), Core(host.cores.back()));
        slots += host.cores.size();
        const auto leaf = dice.roll(0, 3);
        switches.groups[host.name] = {leaf, leaf % 2};
    }
    const auto machine = machine_of(hosts, switches);
    RC_ASSERT(machine.size() == slots);
    RC_ASSERT(is_tree(machine));
    // What two slots do not share: nothing of the network, the host, the switch or the site.
    std::map<int, std::set<double>> distances;
    for (std::uint32_t pair = 0; pair < slots * slots; ++pair) {
        const auto from = pair / machine.size();
        const auto to = pair % machine.size();
        const auto& one = machine.hosts[machine.slots[from].host];
        const auto& other = machine.hosts[machine.slots[to].host];
        const auto& here = switches.groups[one];
        const auto& there = switches.groups[other];
        distances[int{one != other} + int{here[0] != there[0]} + int{here[1] != there[1]}].insert(
            machine.distance(from, to));
    }
    RC_ASSERT(*distances[0].rbegin() < 100);
    distances.erase(0);
    double expected = 100;
    for (const auto& entry : distances) {
        RC_ASSERT(entry.second == std::set{expected});
        expected *= 2;
    }
}

}  // namespace
}  // namespace foamscope::mapping
