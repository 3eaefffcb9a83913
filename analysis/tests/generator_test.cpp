// Generated captures, read from their files.
#include "analysis/tests/generator/generator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "analysis/diagnosis.h"
#include "analysis/load.h"
#include "format/location.h"
#include "format/tests/support.h"

namespace foamscope::analysis {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Generated : public ::testing::Test {
protected:
    Generated() {
        options.ranks = 27;
        options.ranks_per_host = 9;
        options.steps = 12;
        options.write_interval = 5;
        options.trace_interval = 1;
        options.clock_drift_ppm = 0;
    }

    void generate() const { generator::generate_capture(options, directory.path()); }
    [[nodiscard]] Profile load(const Detail& detail = {}) const {
        return load_profile(directory.path(), detail);
    }

    generator::Options options;
    testing::TemporaryDirectory directory;
};

TEST_F(Generated, IsWholeAndSaysThatItIsGenerated) {
    generate();
    std::vector<double> told;
    const auto profile =
        load({.progress = [&](std::string_view, double done) { told.push_back(done); }});
    EXPECT_THAT(profile.problems, ::testing::IsEmpty());
    EXPECT_EQ(fact(profile.run, "generated"), "yes");
    EXPECT_EQ(profile.hosts.size(), 3U);
    EXPECT_EQ(profile.ranks.at(13).peers.size(), 6U);
    EXPECT_EQ(overview_of(profile).cells, 27U * options.cells);
    for (const auto& [number, rank] : profile.ranks) {
        EXPECT_NEAR(rank.usage.time.total_s(), profile.ranks.at(0).usage.wall_s, 1e-9);
    }
    EXPECT_GT(told.size(), 100U);
    EXPECT_TRUE(std::is_sorted(told.begin(), told.end()));
    EXPECT_EQ(told.back(), 1);
}

TEST_F(Generated, HasTracesThatAgreeWithItsRecords) {
    options.imbalance = 0.3;
    generate();
    const auto profile = load({.selection = {{1, 12}, {}, {}}});
    ASSERT_EQ(profile.trace_blocks.size(), 27U * 12);
    std::map<std::string, std::uint64_t> calls;
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> mpi_s;
    for (const auto& block : profile.trace_blocks) {
        std::ifstream in(profile.files[block.file], std::ios::binary);
        const auto events = format::decode_events(format::read_block_at(in, block.offset).content);
        EXPECT_DOUBLE_EQ(seconds(events.end_ns - events.begin_ns),
                         profile.series[block.label.window - 1].wall_s);
        auto scope = events.scope;
        for (const auto& event : events.events) {
            if (event.is_call) {
                ++calls[events.calls[event.subject]];
                mpi_s[{block.rank, scope}] += seconds(event.end_ns - event.begin_ns);
            } else {
                scope = profile.traced_ranks.at(block.rank).scope_numbers[event.subject];
            }
        }
    }
    for (const auto& [name, sums] : profile.calls) {
        EXPECT_EQ(calls[name], sums.calls) << name;
    }
    for (const auto& [place, time_s] : mpi_s) {
        EXPECT_NEAR(profile.ranks.at(place.first).scopes[place.second].mpi_s, time_s, 1e-9);
    }
}

TEST_F(Generated, HasTheLoadBalanceThatItsFaultsImply) {
    options.noise = 0;
    options.slow_host = 2;
    options.slowdown = 2;
    generate();
    EXPECT_NEAR(overview_of(load()).efficiency.value().load_balance, (1 + 1 + 2) / 3.0 / 2, 0.002);
    const auto fast_ranks = overview_of(load({.selection = {{}, {}, {0, 17}}}));
    EXPECT_NEAR(fast_ranks.efficiency.value().load_balance, 1, 1e-9);
    EXPECT_TRUE(fast_ranks.efficiency.value().estimated);
}

TEST_F(Generated, HasTheWaitsAndSamplesThatItsRecordsImply) {
    options.slow_rank = 13;
    options.clock_drift_ppm = 50;
    generate();
    const auto diagnosis = diagnose(load());
    const auto time = diagnosis.overview.time.value();
    const auto& waits = diagnosis.waits.value();
    EXPECT_NEAR(waits.coverage.matched_share, 1, 1e-9);
    EXPECT_NEAR(waits.wait_s / time.mpi_s, 0.98, 0.02);
    EXPECT_NEAR(waits.ranks.at(13).caused_s / (27 * waits.wait_s), 1, 0.02);
    const auto components = components_of(diagnosis.profile.hotspots);
    const auto mpi = std::ranges::find(components, "mpi", &ComponentRow::id);
    ASSERT_NE(mpi, components.end());
    EXPECT_NEAR(mpi->time_s / time.mpi_s, 1, 0.1);
}

TEST_F(Generated, ComparesTheSelectedStepsThatAllRanksStillHave) {
    options.cells = 200'000;  // Slow steps, so that each block has few.
    generate();
    const auto file = format::host_file(directory.path(), "node001");
    std::filesystem::resize_file(file, std::filesystem::file_size(file) * 2 / 3);
    const auto profile = load({.selection = {{2, {}}, {}, {4, 20}}});
    const auto& shortest = profile.ranks.at(17);
    ASSERT_LT(shortest.steps, profile.ranks.at(4).steps);
    ASSERT_EQ(profile.shared_steps.value().size(), 17U);
    for (const auto& usage : profile.shared_steps.value()) {
        EXPECT_NEAR(usage.wall_s, shortest.usage.wall_s, 1e-9);
    }
}

TEST_F(Generated, RefusesASelectionOfNothingAndAFullDirectory) {
    generate();
    EXPECT_THAT(
        [&] {
            (void)load({.selection = {{13, {}}, {}, {}}});
        },
        ThrowsMessage<format::CaptureError>(HasSubstr(
            directory.path().string() + ": no step is selected; the capture has steps 1 to 12")));
    EXPECT_THROW(generate(), format::CaptureError);
}

}  // namespace
}  // namespace foamscope::analysis
