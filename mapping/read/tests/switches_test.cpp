#include <numeric>

#include "mapping/read/tests/support.h"

namespace foamscope::mapping {
namespace {

// For each level, a letter for the group of each host, as "aabb aaaa".
std::string lettered(const Switches& switches) {
    std::string text;
    for (std::size_t level = 0; level < switches.levels.size(); ++level) {
        text += level > 0 ? " " : "";
        std::map<std::uint32_t, char> letters;
        for (const auto& host : switches.groups) {
            const auto next = static_cast<char>('a' + letters.size());
            text += letters.try_emplace(host.second.at(level), next).first->second;
        }
    }
    return text;
}

std::string groups_in(const std::string& text) { return lettered(read_saved(text, read_switches)); }

TEST(TopologyConf, ReadsSlurmsSyntax) {
    EXPECT_EQ(groups_in("# fabric\n"
                        "switchname=top SWITCHES=s[0-1],\\\n   s2 LinkSpeed=10 # x\n\n"
                        "SwitchName = s0 Nodes = \"n0, n1\"\n"
                        "SwitchName=s1\\ \n\tNodes=n[2-\\\n3]\n"
                        "SwitchName=s2 \\\nNodes=n4\n"
                        "SwitchName=spare"),
              "aabbc aaaaa");
}

TEST(TopologyConf, ReadsWhatScontrolShows) {
    EXPECT_EQ(groups_in("SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[0-1]\n"
                        "SwitchName=s1 Level=0 LinkSpeed=1 Nodes=n2\n"
                        "SwitchName=s2 Level=0 LinkSpeed=1 Nodes=(null)\n"
                        "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[0-2] Switches=s[0-2]\n"),
              "aab aaa");
}

TEST(TopologyConf, NetworksThatAreNoEvenTree) {
    const std::string leaves =
        "SwitchName=a Nodes=n[0-1]\nSwitchName=b Nodes=n2\nSwitchName=c Nodes=n3\n";
    EXPECT_EQ(groups_in(leaves), "aabc");
    EXPECT_EQ(groups_in(leaves + "SwitchName=x Switches=a,b"), "aabc aaab");
    EXPECT_EQ(groups_in(leaves + "SwitchName=x Switches=a,b\nSwitchName=y Switches=x,c"),
              "aabc aaab aaaa");
    EXPECT_EQ(groups_in(leaves + "SwitchName=x Switches=a,b,c\nSwitchName=y Switches=a,b,c"),
              "aabc aaaa");
    EXPECT_EQ(groups_in(leaves + "SwitchName=rail Nodes=n[0-1]"), "aabc");
    EXPECT_EQ(groups_in(leaves + "SwitchName=wide Nodes=n[0-2]"), "aabc aaab");
}

TEST(TopologyConf, BlocksJoinAsTheirSizesSay) {
    std::string blocks;
    for (const char block : std::string("01234")) {
        blocks += std::string("BlockName=b") + block + " Nodes=n" + block + "[0-1]\n";
    }
    EXPECT_EQ(groups_in(blocks), "aabbccddee");
    const auto switches = read_saved("BlockSizes=2,4,8\n" + blocks, read_switches);
    EXPECT_EQ(lettered(switches), "aabbccddee aaaabbbbcc aaaaaaaabb");
    EXPECT_EQ(switches.levels, (Names{"block", "block 2", "block 3"}));
    EXPECT_EQ(groups_in("RingName=r Nodes=n[0-1]\nRingName=s Nodes=n2"), "aab");
}

TEST(TopologyConf, IncludesFilesFromItsFolder) {
    const testing::TemporaryDirectory folder;
    const auto main = folder.path() / "topology.conf";
    testing::write_file(main, "include racks/a.conf\nSwitchName=b Nodes=n2");
    testing::write_file(folder.path() / "racks/a.conf", "SwitchName=a Nodes=n[0-1]");
    EXPECT_EQ(lettered(read_switches(main)), "aab");
    testing::write_file(folder.path() / "racks/a.conf", "\nSwitchName=a Switches=x");
    expect_error([&] { read_switches(main); }, "a.conf, line 2: the switch 'x' is not defined");
}

TEST(TopologyConf, ErrorsNameTheLineAndTheCause) {
    std::string chain = "SwitchName=s0 Nodes=n\n";
    for (int level = 10000; level > 0; --level) {
        chain += "SwitchName=s" + std::to_string(level) + " Switches=s" +
                 std::to_string(level - 1) + "\n";
    }
    expect_errors(
        read_switches,
        {{"SwitchName=a", "input: it names no host"},
         {"n1 slots=4", "line 1: expected KEY=VALUE, found 'n1'"},
         {"NodeName=n1", "expected SwitchName, BlockName, BlockSizes, RingName or Include"},
         {"SwitchName= Nodes=n", "the switch has no name"},
         {"SwitchName=a Node=n", "expected Nodes, Switches or LinkSpeed, found 'node'"},
         {"SwitchName=a Nodes=n Nodes=m", "comes twice"},
         {"SwitchName=a Nodes=\"n", "a quote is not closed"},
         {"\nSwitchName=a \\\nNodes=n[1", "line 2: the brackets"},
         {"SwitchName=a Nodes=n\nSwitchName=a Nodes=m", "line 2: 'a' is defined twice"},
         {"SwitchName=a Nodes=n\nSwitchName=b Switches=a,c\nSwitchName=c Switches=b",
          "line 2: the switch 'b' lies below itself"},
         {chain, "more than 10 levels"},
         {"SwitchName=a Nodes=n\nBlockName=b Nodes=m", "line 2: a block cannot follow a switch"},
         {"BlockSizes=2,6", "the one before times 2, 4, 8"},
         {"Include none", "none: No such file"},
         {"Include input", "does a file include itself?"},
         {"---\n- topology: a", "topology.yaml is not read"}});
}

TEST(SiteFile, PathsOfAnyDepth) {
    EXPECT_EQ(groups_in("a n[0-1]\nb n2"), "aab");
    const auto switches = read_saved(
        "# x\neast/r1 n0 n1\n/East/r2/: n2\nwest/r1 n3\nwest n4,n5\neast/r1 n6", read_switches);
    EXPECT_EQ(lettered(switches), "aabcdda aaabbba");
    EXPECT_EQ(switches.levels, (Names{"switch", "site"}));
}

TEST(SiteFile, ErrorsNameTheLineAndTheCause) {
    expect_errors(read_switches, {{"", "input: it names no host"},
                                  {"a n1\nn2", "line 2: expected a path and its hosts"},
                                  {"n[1-2] east", "expected a path such as east/rack1"},
                                  {"n1 east/r1", "expected a host name, found 'east/r1'"},
                                  {"a n1\nb N1", "line 2: the host N1 is already in another group"},
                                  {"a/b/c/d/e/f/g/h/i/j/k/l n1", "more than 11 levels"}});
}

RC_GTEST_PROP(Switches, BothFormatsGiveTheTreeThatWasWritten, (std::uint32_t seed)) {
    Dice dice(seed);
    const auto depth = dice.roll(1, 4);
    Switches expected{"", Names(depth), {}};
    std::map<std::string, std::string> members;
    std::string site;
    for (auto host = dice.roll(1, 12); host > 0; --host) {
        const auto name = "n" + std::to_string(host);
        auto& groups = expected.groups[name];
        std::string path = "s";
        for (std::uint32_t level = 0; level < depth; ++level) {
            const auto branch = dice.roll(0, 1);
            groups.insert(groups.begin(), (groups.empty() ? 0 : 2 * groups[0]) + branch);
            const auto above = std::exchange(path, path + std::to_string(branch));
            members[above] += path + ",";
            site += path + "/";
        }
        members[path] += name + ",";
        site += " " + name + "\n";
    }
    members.erase("s");
    Names lines;
    for (const auto& entry : members) {
        lines.push_back("SwitchName=" + entry.first +
                        (entry.second[0] == 'n' ? " Nodes=" : " Switches=") + entry.second + "\n");
    }
    dice.shuffle(lines);
    const auto conf = std::accumulate(lines.begin(), lines.end(), std::string());
    RC_ASSERT(groups_in(resaved(conf, dice)) == lettered(expected));
    RC_ASSERT(groups_in(resaved(site, dice)) == lettered(expected));
}

}  // namespace
}  // namespace foamscope::mapping
