#include "monitor/core/spool.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <numeric>
#include <sstream>

#include "format/scanner.h"
#include "format/tests/support.h"

namespace foamscope::monitor {
namespace {

using namespace std::chrono_literals;

struct Written {
    std::vector<std::uint64_t> values;
    std::vector<format::Entries> ends;
};

Written read(const std::filesystem::path& file) {
    std::ifstream in(file, std::ios::binary);
    Written written;
    format::scan_blocks(in, [&](const format::Block& block) {
        if (block.kind == format::BlockKind::facts) {
            written.ends.push_back(format::decode_facts(block.content).at(0).entries);
            return;
        }
        const auto values = format::decode_records(block.content).columns.at(0).values;
        written.values.insert(written.values.end(), values.begin(), values.end());
    });
    return written;
}

void add(Spool& spool, std::uint64_t value) {
    const format::Cell cell{{format::Metric::wall_ns}, value};
    spool.add(std::span(&cell, 1), {});
}

class SpoolTest : public ::testing::Test {
protected:
    SpoolTest() { testing::write_file(file, ""); }

    testing::TemporaryDirectory scratch;
    std::filesystem::path file = scratch.path() / "host.fscope";
};

TEST_F(SpoolTest, WritesEveryRecordInOrderOverSeveralBlocks) {
    std::vector<std::uint64_t> values(100'000);
    std::iota(values.begin(), values.end(), 0);
    Spool spool(file, {}, 1h);
    for (const auto value : values) {
        add(spool, value);
    }
    spool.finish("finished");
    spool.finish("again");
    const auto written = read(file);
    EXPECT_EQ(written.values, values);
    EXPECT_EQ(written.ends,
              std::vector<format::Entries>({{{"reason", "finished"}, {"records", "100000"}}}));
}

TEST_F(SpoolTest, WithNoIntervalARecordIsOnDiskAtOnce) {
    Spool spool(file, {}, 0s);
    add(spool, 7);
    EXPECT_EQ(read(file).values.size(), 1U);
}

TEST_F(SpoolTest, WritesWhileTheSolverIsStuck) {
    Spool spool(file, {}, 1h);
    add(spool, 7);
    spool.set_flush_interval(10ms);
    for (int tries = 0; tries < 3000 && read(file).values.empty(); ++tries) {
        std::this_thread::sleep_for(10ms);
    }
    EXPECT_EQ(read(file).values.size(), 1U);
}

TEST_F(SpoolTest, AForkedChildWritesNothing) {
    Spool spool(file, {}, 1h);
    add(spool, 7);
    if (const auto child = fork(); child == 0) {
        spool.finish("child");
        _exit(0);
    } else {
        waitpid(child, nullptr, 0);
    }
    EXPECT_TRUE(read(file).ends.empty());
}

TEST(Spool, ReportsAFullDisk) {
    Spool spool("/dev/full", {}, 0s);
    add(spool, 1);
    add(spool, 2);
    EXPECT_EQ(spool.failure(), "cannot write /dev/full: No space left on device");
}

// Opening a pipe that nobody reads blocks for ever, as a dead file server does.
TEST_F(SpoolTest, GivesUpOnADiskThatNeverAnswers) {
    const auto pipe = scratch.path() / "pipe";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    Spool spool(pipe, {}, 1ms);
    for (std::uint64_t value = 0; value < 1'000'000; ++value) {
        add(spool, value);
    }
    spool.finish("finished");
    EXPECT_THAT(spool.failure(), ::testing::HasSubstr("does not answer"));
}

TEST_F(SpoolTest, DropsEventsAndKeepsRecordsWhileTheDiskIsBehind) {
    const auto pipe = scratch.path() / "pipe";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    Spool spool(pipe, {}, 1h);
    int accepted = 0;
    for (int block = 0; block < 100; ++block) {
        accepted += spool.add_events(std::string(1U << 18U, 'e'), "label", false) ? 1 : 0;
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, 10);
    add(spool, 7);

    const int reader = open(pipe.c_str(), O_RDWR | O_NONBLOCK);
    spool.finish("finished");
    std::string bytes(1U << 16U, '\0');
    const auto size = ::read(reader, bytes.data(), bytes.size());
    close(reader);
    ASSERT_GT(size, 0);
    std::istringstream in(bytes.substr(0, static_cast<std::size_t>(size)));
    std::map<format::BlockKind, int> blocks;
    format::scan_blocks(in, [&](const format::Block& block) { ++blocks[block.kind]; });
    EXPECT_EQ(blocks[format::BlockKind::events], accepted);
    EXPECT_EQ(blocks[format::BlockKind::records], 1);
    EXPECT_EQ(spool.failure(), "");
}

}  // namespace
}  // namespace foamscope::monitor
