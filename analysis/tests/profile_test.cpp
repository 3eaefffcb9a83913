// Generated captures whose figures can be worked out by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <sstream>

#include "analysis/metrics.h"
#include "analysis/read_ahead.h"
#include "analysis/scopes.h"
#include "analysis/tests/capture.h"
#include "format/bytes.h"

namespace foamscope::analysis {
namespace {

using format::Metric;
using format::ScopeKind;
using ::testing::_;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::Pair;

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

TEST(Profile, LimitsTheStepsAndCountersThatATinyFileCanDeclare) {
    const auto fill = [](auto add_block) {
        Capture capture(10'000);
        for (std::uint32_t block = 0; block < 10'000; ++block) {
            add_block(capture, block);
        }
    };
    const auto steps = [](Capture& capture, std::uint64_t block) {
        constexpr std::uint32_t count = 100'000;
        const format::Column zeros{{}, std::vector<std::uint64_t>(count)};
        capture.add(0, format::BlockKind::records,
                    format::encode_records({block % 20 * count, count, {}, {zeros}}));
    };
    const auto counters = [](Capture& capture, std::uint32_t block) {
        capture.facts(block, {{"rank", {{"counters", std::string(200, ',')}}}});
    };
    EXPECT_THROW(fill(steps), format::Malformed);
    EXPECT_THROW(fill(counters), format::Malformed);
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

TEST(Profile, TellsZeroFromNotMeasuredByTheFacts) {
    Capture capture(3, {.steps = true});
    capture.facts(0, {{"rank", {{"scheduler", "yes"}, {"migrations", "yes"}}}});
    capture.facts(1, {{"rank", {{"scheduler", "yes"}}}});
    for (std::uint32_t rank = 0; rank < 3; ++rank) {
        capture.step(rank, 1, 1, 0);
    }
    capture.record(0, 2, {{{Metric::cpu_ns}, second / 2}, {{Metric::involuntary_switches}, 7}});
    capture.record(0, 3, {{{Metric::cpu_ns}, second}, {{Metric::face_span}, 40}});
    const auto profile = capture.profile();
    const auto& first = profile.ranks.at(0).usage;
    EXPECT_EQ(first.cpu_s, 1.5);
    EXPECT_EQ(first.involuntary_switches, 7U);
    EXPECT_EQ(first.cpu_migrations, 0U);
    EXPECT_EQ(first.face_span, 40U);
    EXPECT_EQ(profile.ranks.at(1).usage.voluntary_switches, 0U);
    EXPECT_EQ(profile.ranks.at(1).usage.cpu_migrations, std::nullopt);
    EXPECT_EQ(profile.ranks.at(2).usage.cpu_s, std::nullopt);
    EXPECT_EQ(profile.steps.value().at(1).ranks.at(1).cpu_s, 0.0);
}

TEST(Profile, NamesCountersByEachRanksOwnList) {
    Capture capture(2);
    capture.facts(0, {{"rank", {{"counters", "A,B"}}}});
    capture.facts(1, {{"rank", {{"counters", "B"}}}});
    for (const std::uint32_t rank : {0U, 1U}) {
        capture.record(rank, 1,
                       {{{Metric::wall_ns}, 1},
                        {{Metric::phase_counter, 2, 0}, 10 + rank},
                        {{Metric::phase_counter, 2, 5}, 99},
                        {{Metric::phase_counter, format::phase_count, 0}, 99}});
    }
    const auto profile = capture.profile();
    using Counters = decltype(Rank::counters);
    EXPECT_EQ(profile.ranks.at(0).counters, (Counters{{"A", {0, 0, 10}}, {"B", {}}}));
    EXPECT_EQ(profile.ranks.at(1).counters, (Counters{{"B", {0, 0, 11}}}));
}

TEST(Profile, KeepsOtherSectionsOnceEachAndInOrder) {
    Capture capture(1);
    for (int copy = 0; copy < 2; ++copy) {
        capture.facts(0, {{"function", {{"name", "z"}}}, {"function", {{"name", "a"}}}});
    }
    using Sections = decltype(Profile::sections);
    EXPECT_EQ(capture.profile().sections,
              (Sections{{"function", {{"name", "z"}}}, {"function", {{"name", "a"}}}}));
}

TEST(Scopes, AreMatchedByPathOnSelectedAndOtherRanks) {
    const format::Scope p{0, ScopeKind::equation, "p"};
    Capture capture(2, {.selection = {.steps = {}, .time = {}, .ranks = {1, 1}}});
    capture.record(0, 1, {{{Metric::wall_ns}, second}, {{Metric::scope_io_ns, 1}, second}},
                   {{{}, {0, ScopeKind::write, "write"}, p}, {}, {}});
    capture.record(1, 1, {{{Metric::wall_ns}, second}, {{Metric::scope_mpi_ns, 2}, second}},
                   {{{}, p, {1, ScopeKind::linear_solver, "p"}}, {}, {}});
    capture.step(1, 2, 3, 0);
    const auto profile = capture.profile();
    EXPECT_THAT(profile.traced_ranks.at(0).scope_numbers, ElementsAre(0, 1, 2));
    EXPECT_THAT(profile.traced_ranks.at(1).scope_numbers, ElementsAre(0, 2, 3));
    EXPECT_EQ(path_of(profile, 3), "p equation > p solver");
    EXPECT_EQ(scope_tree_of(profile).back().scope, 3U);
    const auto phases = phases_of(profile, profile.ranks.at(1));
    ASSERT_EQ(phases.size(), 2U);
    EXPECT_EQ(phases[0].time.compute_s, 3);
    EXPECT_EQ(phases[1].id, "linear_solvers");
    EXPECT_EQ(phases[1].time.mpi_s, 1);
}

// Blocks that are good, broken, or refused by their reader, over many batches.
RC_GTEST_PROP(ReadAhead, GivesWhatAPlainScanGives, (const std::vector<std::uint8_t>& tags)) {
    std::string bytes;
    for (const auto tag : tags) {
        const auto kind = tag % 3 == 0 ? format::BlockKind::events : format::BlockKind::records;
        const auto block = format::encode_block({kind, {1, tag, 256}, std::string(50'000, 'x')});
        bytes += tag % 7 == 0 ? block.substr(1) : block;
    }
    const auto outcome_of = [&](auto scan) {
        std::istringstream in(bytes);
        std::vector<std::uint32_t> seen;
        const auto take = [&](const auto& block) {
            if (block.origin.rank % 5 == 0) {
                throw format::Malformed("refused");
            }
            seen.push_back(block.origin.rank);
        };
        const auto [blocks, damage] = scan(in, take, take, [](format::Extent) {});
        return std::tuple(seen, blocks, damage.bytes, damage.first_offset, damage.first_cause);
    };
    RC_ASSERT(outcome_of(scan_ahead) == outcome_of(format::scan_blocks));
}

TEST(ReadAhead, PassesOnAFailureOfEitherThread) {
    std::string bytes;
    for (int count = 0; count < 30; ++count) {
        bytes += format::encode_block({format::BlockKind::facts, {}, std::string(1U << 20U, 'x')});
    }
    std::istringstream in(bytes + format::encode_header({.version = 9, .origin = {}}));
    const auto ignore = [](const auto&) {};
    EXPECT_THROW(scan_ahead(in, ignore, ignore, ignore), format::NewerFormat);
    const auto fail = [](const auto&) { throw std::bad_alloc(); };
    EXPECT_THROW(scan_ahead(in, fail, ignore, ignore), std::bad_alloc);
}

TEST(TraceIndex, HoldsThisRunsBlocksOnceEach) {
    Capture capture(2);
    const auto skim = [&](std::uint64_t run, std::uint32_t rank, std::uint64_t offset) {
        capture.builder.add_trace({offset, {run, rank, 2}, format::encode_label({.window = 5})});
    };
    capture.builder.begin_file("a", 0);
    skim(1, 1, 10);
    skim(2, 0, 20);
    EXPECT_THROW(capture.builder.add_trace({25, {1, 0, 2}, ""}), format::Malformed);
    capture.builder.begin_file("b", 0);
    skim(1, 0, 30);
    skim(1, 1, 40);
    const auto profile = capture.profile();
    ASSERT_EQ(profile.trace_blocks.size(), 2U);
    EXPECT_EQ(profile.files.at(profile.trace_blocks[0].file), "b");
    EXPECT_EQ(profile.trace_blocks[0].offset, 30U);
    EXPECT_EQ(profile.trace_blocks[1].offset, 10U);
}

TEST(TraceIndex, GivesUpTheSameWindowsOnAllRanks) {
    for (const std::uint64_t stride : {1U, 50U, 1024U}) {
        TraceIndex index(100);
        for (std::uint32_t rank = 0; rank < 4; ++rank) {
            for (std::uint64_t window = 1; window <= 300; ++window) {
                index.add({0, rank, 0, {.window = window * stride}});
            }
        }
        Profile profile;
        index.move_to(profile);
        std::map<std::uint64_t, int> holders;
        for (const auto& block : profile.trace_blocks) {
            ++holders[block.label.window];
        }
        EXPECT_THAT(holders, Each(Pair(_, 4)));
        EXPECT_THAT(holders.size(), AllOf(Ge(10U), Le(25U)));
        EXPECT_THAT(profile.problems, ElementsAre(HasSubstr("of their 1200 blocks")));
    }
}

}  // namespace
}  // namespace foamscope::analysis
