// Generated captures whose figures can be worked out by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "analysis/metrics.h"
#include "analysis/profile_builder.h"
#include "analysis/render/text.h"
#include "analysis/scopes.h"
#include "format/bytes.h"
#include "format/records_builder.h"

namespace foamscope::analysis {
namespace {

using format::Metric;
using format::ScopeKind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::uint64_t second = 1'000'000'000;

class Capture {
public:
    explicit Capture(std::uint32_t ranks) : ranks_(ranks) {}

    void facts(std::uint32_t rank, const format::Facts& facts) {
        builder.add({format::BlockKind::facts, {1, rank, ranks_}, format::encode_facts(facts)});
    }

    void record(std::uint32_t rank, std::uint64_t number, const std::vector<format::Cell>& cells,
                const format::Tables& tables = {{{}}, {}, {}}) {
        format::RecordsBuilder columns;
        columns.add(cells);
        auto records = columns.take();
        records.first = number;
        records.tables = tables;
        builder.add(
            {format::BlockKind::records, {1, rank, ranks_}, format::encode_records(records)});
    }

    void step(std::uint32_t rank, std::uint64_t number, std::uint64_t compute, std::uint64_t mpi,
              std::uint64_t io = 0) {
        record(rank, number,
               {{{Metric::wall_ns}, (compute + mpi + io) * second},
                {{Metric::cells}, 100},
                {{Metric::scope_compute_ns}, compute * second},
                {{Metric::scope_mpi_ns}, mpi * second},
                {{Metric::scope_io_ns}, io * second}});
    }

    void end(std::uint32_t rank, std::uint64_t records, const char* reason = "finished") {
        facts(rank, {{"rank", {{"host", "h"}, {"before_monitor_ns", "2000000000"}}},
                     {"end", {{"reason", reason}, {"records", std::to_string(records)}}}});
    }

    Profile profile() { return std::move(builder).finish(); }

    ProfileBuilder builder{{}, {}};

private:
    std::uint32_t ranks_;
};

TEST(Efficiency, FollowsPopAndCountsIoAsOutsideMpi) {
    Capture capture(2);
    capture.step(0, 0, 7, 2, 1);
    capture.step(1, 0, 4, 6);
    capture.end(0, 1);
    capture.end(1, 1);
    const auto overview = overview_of(capture.profile());
    const auto efficiency = overview.efficiency.value();
    EXPECT_DOUBLE_EQ(efficiency.load_balance, 6.0 / 8);
    EXPECT_DOUBLE_EQ(efficiency.communication, 8.0 / 10);
    EXPECT_DOUBLE_EQ(efficiency.parallel, 6.0 / 10);
    EXPECT_FALSE(efficiency.estimated);
    EXPECT_DOUBLE_EQ(overview.time.value().compute_s, 5.5);
    EXPECT_EQ(overview.cells, 200U);
    EXPECT_EQ(overview.parcels, std::nullopt);
}

TEST(Efficiency, DoesNotTakeLostRecordsForImbalance) {
    Capture capture(3);
    capture.step(0, 0, 8, 2);
    capture.step(0, 1, 8, 2);
    capture.step(1, 0, 8, 2);
    const auto overview = overview_of(capture.profile());
    EXPECT_DOUBLE_EQ(overview.efficiency.value().load_balance, 1);
    EXPECT_TRUE(overview.efficiency.value().estimated);
    EXPECT_EQ(overview.cells, std::nullopt);
}

TEST(Profile, KeepsStartUpOutOfTheSums) {
    Capture capture(1);
    capture.record(
        0, 0,
        {{{Metric::record_kind}, static_cast<std::uint64_t>(format::RecordKind::startup)},
         {{Metric::wall_ns}, 3 * second},
         {{Metric::call_count}, 9}},
        {{}, {}, {"MPI_Bcast"}});
    capture.step(0, 1, 4, 0);
    capture.end(0, 2);
    const auto profile = capture.profile();
    EXPECT_TRUE(profile.complete);
    EXPECT_TRUE(profile.calls.empty());
    EXPECT_EQ(overview_of(profile).startup_s, 5);
    EXPECT_EQ(overview_of(profile).wall_s, 4);
    EXPECT_EQ(overview_of(profile).steps, 1U);
}

TEST(Profile, SaysWhatIsMissing) {
    Capture capture(6);
    for (const std::uint32_t rank : {0U, 1U}) {
        capture.step(rank, 0, 1, 0);
        capture.step(rank, 3, 1, 0);
        capture.end(rank, 5);
    }
    capture.end(3, 0, "aborted");
    const auto profile = capture.profile();
    EXPECT_FALSE(profile.complete);
    EXPECT_THAT(profile.problems,
                ElementsAre("ranks 2, 4-5: missing altogether", "rank 3: all records are missing",
                            HasSubstr("ranks 0-1: missing records 1-2, 4 "),
                            "rank 3: the run ended in MPI_Abort"));
}

RC_GTEST_PROP(Profile, CountsEachRecordOnceInAnyOrder, ()) {
    const auto numbers =
        *rc::gen::nonEmpty(rc::gen::container<std::vector<unsigned>>(rc::gen::inRange(0U, 12U)));
    const std::set<unsigned> distinct(numbers.begin(), numbers.end());
    Capture capture(1);
    for (const auto number : numbers) {
        capture.step(0, number, 1, 0);
    }
    capture.end(0, *distinct.rbegin() + 1);
    const auto profile = capture.profile();
    RC_ASSERT(profile.ranks.at(0).steps == distinct.size());
    RC_ASSERT(profile.complete == (distinct.size() == *distinct.rbegin() + 1));
}

RC_GTEST_PROP(Coverage, SharesExactlyTheRecordsThatAllRanksHave, ()) {
    const auto held = rc::gen::nonEmpty(rc::gen::container<std::vector<unsigned>>(
        rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 12U))));
    const auto ranks = *rc::gen::container<std::vector<std::vector<unsigned>>>(3, held);
    Coverage coverage;
    std::map<unsigned, unsigned> holders;
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
        for (const auto record : ranks[rank]) {
            holders[record] += coverage.add_records(rank, record, 1) ? 1U : 0U;
        }
    }
    for (unsigned record = 0; record <= 12; ++record) {
        RC_ASSERT(contains(coverage.shared_records(), record) == (holders[record] == 3));
    }
}

TEST(Efficiency, OfOneRankOutOfSeveralIsUnknown) {
    Capture capture(2);
    capture.step(1, 0, 8, 2);
    EXPECT_FALSE(overview_of(capture.profile()).efficiency.has_value());
}

TEST(Profile, SkipsOtherRunsAndUnknownKindsOfBlock) {
    Capture capture(1);
    capture.step(0, 0, 1, 0);
    capture.builder.add({static_cast<format::BlockKind>(77), {1, 0, 1}, "from the future"});
    capture.builder.add({format::BlockKind::records, {2, 0, 1}, "another run"});
    capture.end(0, 1);
    const auto profile = capture.profile();
    EXPECT_TRUE(profile.complete);
    EXPECT_THAT(profile.problems, ElementsAre(HasSubstr("another run")));
}

TEST(Profile, LimitsTheTextThatItKeeps) {
    Capture capture(1000);
    const auto fill = [&] {
        for (std::uint32_t rank = 0; rank < 40; ++rank) {
            capture.facts(rank, {{"unknown", {{"key", std::string(8U << 20U, 'x')}}}});
        }
    };
    EXPECT_THROW(fill(), format::Malformed);
}

TEST(Equations, CountSolvesOnceAndAverageTimeOverRanks) {
    Capture capture(2);
    for (const std::uint32_t rank : {0U, 1U}) {
        // Each rank numbers its equations in its own order.
        format::Tables tables{{}, {{"air", "h", "PBiCGStab"}, {"wall", "h", "DICPCG"}}, {}};
        std::swap(tables.equations[0], tables.equations[rank]);
        capture.record(rank, 0,
                       {{{Metric::wall_ns}, 9 * second},
                        {{Metric::equation_solves, rank}, 2},
                        {{Metric::equation_iterations, rank}, 30},
                        {{Metric::equation_ns, rank}, (2 + 2 * rank) * second},
                        {{Metric::equation_solves, 1 - rank}, 1}},
                       tables);
    }
    const auto rows = equations_of(capture.profile());
    ASSERT_EQ(rows.size(), 1U);
    EXPECT_EQ(rows[0].solver, "DICPCG, PBiCGStab");
    EXPECT_EQ(rows[0].solves.solves, 3U);
    EXPECT_EQ(rows[0].solves.iterations, 30U);
    EXPECT_DOUBLE_EQ(rows[0].parts[0].solves.time_s, 3);
}

TEST(Phases, GiveNestedWorkToItsOwnerExceptAmi) {
    const format::Tables tables{{{0, ScopeKind::other, "run"},
                                 {0, ScopeKind::mesh_update, "mesh update"},
                                 {1, ScopeKind::linear_solver, "cellMotionUx"},
                                 {1, ScopeKind::ami, "calculate"},
                                 {0, ScopeKind::equation, "p"},
                                 {4, ScopeKind::linear_solver, "p"},
                                 {0, static_cast<ScopeKind>(99), "later"}},
                                {},
                                {}};
    std::vector<format::Cell> cells{{{Metric::wall_ns}, 127 * second}};
    for (std::uint32_t scope = 0; scope < tables.scopes.size(); ++scope) {
        cells.push_back({{Metric::scope_compute_ns, scope}, second << scope});
    }
    Capture capture(1);
    capture.record(0, 0, cells, tables);
    const auto profile = capture.profile();
    std::map<std::string_view, double> times;
    for (const auto& phase : phases_of(profile)) {
        times[phase.id] = phase.time.total_s();
    }
    const decltype(times) expected{{"assembly", 1 + 64},
                                   {"mesh_update", 2 + 4},
                                   {"ami", 8},
                                   {"equation_setup", 16},
                                   {"linear_solvers", 32}};
    EXPECT_EQ(times, expected);
    const auto tree = scope_tree_of(profile);
    EXPECT_EQ(tree[0].time.total_s(), 127);
    EXPECT_EQ(tree[2].time.total_s(), 16 + 32);
    EXPECT_EQ(tree[3].parent, 2U);
}

TEST(Text, ListsTheExtremesOfManyRanksAndAllOnRequest) {
    Capture capture(100);
    for (std::uint32_t rank = 0; rank < 100; ++rank) {
        capture.step(rank, 0, 200 - rank, rank);
        capture.facts(rank, {{"rank", {{"host", "node" + std::to_string(rank) + "\033"}}}});
    }
    const auto profile = capture.profile();
    const auto brief = render_text(profile, false);
    EXPECT_THAT(brief, HasSubstr("node0?"));
    EXPECT_THAT(brief, HasSubstr("node99?"));
    EXPECT_THAT(brief, Not(HasSubstr("node50?")));
    EXPECT_THAT(render_text(profile, true), HasSubstr("node50?"));
}

}  // namespace
}  // namespace foamscope::analysis
