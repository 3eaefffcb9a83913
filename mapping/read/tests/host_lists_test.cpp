#include <sys/stat.h>
#include <unistd.h>

#include "mapping/read/file.h"
#include "mapping/read/tests/support.h"

namespace foamscope::mapping {
namespace {

using Entries = std::vector<HostEntry>;

TEST(NodeList, ExpandsAsSlurmDoes) {
    const auto expanded = [](const char* list) { return expand_node_list(list, "list"); };
    EXPECT_EQ(expanded("n[08-10,7],gpu1"), (Names{"n08", "n09", "n10", "n7", "gpu1"}));
    EXPECT_EQ(expanded("n[9-10] m,\nm"), (Names{"n9", "n10", "m", "m"}));
    EXPECT_EQ(expanded("r[0-1]n[001,3]-ib"),
              (Names{"r0n001-ib", "r0n3-ib", "r1n001-ib", "r1n3-ib"}));
    EXPECT_EQ(expanded("10.0.0.[1, 2]"), (Names{"10.0.0.1", "10.0.0.2"}));
    EXPECT_EQ(expanded("n[1-262144]").size(), max_hosts);
}

TEST(NodeList, ErrorsNameTheCause) {
    const std::vector<std::pair<std::string, std::string>> lists{
        {" , ", "list: it names no host"},
        {"n[1-3", "the brackets of 'n[1-3' do not pair up"},
        {"n[[1]]", "do not pair up"},
        {"n1]", "do not pair up"},
        {"n[]", "found nothing"},
        {"n[a-c]", "a range such as 1-4 between the brackets, found 'a-c'"},
        {"n[3-1]", "the range '3-1' runs backwards"},
        {"n[0-99999999999]", "more than 262144 names"},
        {"a[0-999]b[0-999]c[0-999]", "more than 262144 names"},
        {"n[1-99999999999999999999999]", "expected a number from 0 to"},
        {std::string(256, 'n'), "longer than 255"},
        {"a;b", "expected a host name, found 'a;b'"},
        {"-x", "expected a host name"},
        {"a\x1b", "found 'a?'"}};
    for (const auto& list : lists) {
        expect_error([&] { expand_node_list(list.first, "list"); }, list.second);
    }
}

TEST(Hostfile, ReadsEachLaunchersForm) {
    const auto entries = [](const char* text) { return parse_hostfile(text, "hosts"); };
    EXPECT_EQ(entries("a slots=2 max_slots=4 # x\nme@b SLOTS = 3 port=22\nc max-slots=5\nd"),
              (Entries{{"a", 2}, {"b", 3}, {"c", 5}, {"d", {}}}));
    EXPECT_EQ(entries("// x\na /* y\n#*/ b cpu=2\nc slots=0\nd\n^d"),
              (Entries{{"a", {}}, {"b", 2}}));
    EXPECT_EQ(entries("a:4 binding=user:0,1\nb:1 ifhn=b-ib\nfe80::1 slots=2\n10.0.0.1:3"),
              (Entries{{"a", 4}, {"b", 1}, {"fe80::1", 2}, {"10.0.0.1", 3}}));
    EXPECT_EQ(entries("b\na\nB.example.org\nb:2\n"), (Entries{{"b", 4}, {"a", {}}}));
    EXPECT_EQ(entries("a*2, n[1,3] ,b\nm[1-2] slots=8"),
              (Entries{{"a", 2}, {"n1", {}}, {"n3", {}}, {"b", {}}, {"m1", 8}, {"m2", 8}}));
    EXPECT_EQ(entries("a 4 all.q@a UNDEFINED\nb 2"), (Entries{{"a", 4}, {"b", 2}}));
}

RC_GTEST_PROP(Hostfile, IsReadAsWritten, (std::uint32_t seed)) {
    Dice dice(seed);
    Entries entries(dice.roll(1, 8));
    std::string text;
    for (auto& entry : entries) {
        entry = {"Node-" + std::to_string(text.size()), dice.roll(2, 5)};
        text += dice.one_of({"", "\n", " # slots=9\n", " "}) + entry.name;
        if (dice.coin()) {
            text += dice.one_of({":", "*", " slots=", " "}) + std::to_string(*entry.slots) + "\n";
        }
        for (auto left = text.ends_with('\n') ? 0 : *entry.slots; left > 0; --left) {
            text += "\n" + (left > 1 ? entry.name : "");
        }
    }
    text.resize(text.size() - dice.roll(0, 1));
    RC_ASSERT(read_saved(resaved(text, dice), read_hostfile) == entries);
}

TEST(Hostfile, ErrorsNameTheLineAndTheCause) {
    expect_errors(read_hostfile,
                  {{"# none\n", "input: it names no host"},
                   {"a\nb slots=two", "line 2: expected a number of slots from 0 to 1048576"},
                   {"a slots=-1", "found '-1'"},
                   {"a:", "found nothing"},
                   {"a slot=2", "expected slots=N or max_slots=N, found 'slot'"},
                   {"a slots 2", "expected KEY=VALUE, found 'slots'"},
                   {"slots=2", "expected a host name, found 'slots=2'"},
                   {"a,4", "expected a host name, found '4'"},
                   {"a 2 b 2", "expected the end of the line, found 'b'"},
                   {"a:2 slots=2", "given twice"},
                   {"a slots=4 max_slots=2", "max_slots is less than slots"},
                   {"a.x\na.y\na", "line 3: the host a could be a.x or a.y"},
                   {"a\n/* b", "line 2: the comment is not closed"},
                   {"a:1048576\nb", "line 2: there are more than"},
                   {std::string("a\0b", 3), "input: it is not text"}});
}

TEST(Files, WhatIsNoTextFileIsRefusedAtOnce) {
    const testing::TemporaryDirectory folder;
    const auto path = [&](const char* name) { return folder.path() / name; };
    expect_error([&] { read_hostfile(folder.path()); }, ": it is a directory");
    expect_error([&] { read_switches(path("none")); }, "none: No such file");
    expect_error([] { read_graph("/dev/zero"); }, "/dev/zero: it is a device");
    ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
    expect_error([&] { read_graph(path("pipe")); }, "pipe: it holds no graph");
    testing::write_file(path("large"), "");
    std::filesystem::resize_file(path("large"), max_text_bytes + 1);
    expect_error([&] { read_hwloc_xml(path("large")); }, "large: it is larger than 64 MiB");
}

TEST(Files, APipeThatIsWrittenToIsRead) {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    ASSERT_EQ(write(ends[1], "a:2\n", 4), 4);
    close(ends[1]);
    EXPECT_EQ(read_hostfile("/dev/fd/" + std::to_string(ends[0])), (Entries{{"a", 2}}));
    close(ends[0]);
}

}  // namespace
}  // namespace foamscope::mapping
