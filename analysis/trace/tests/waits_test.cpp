// The analysis against a simulation, which gets the same figures by running the program.
#include "analysis/trace/waits.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <cmath>
#include <random>

#include "analysis/load.h"
#include "analysis/trace/plan.h"
#include "analysis/trace/tests/simulation.h"

namespace foamscope::analysis {
namespace {

using testing::Simulation;

constexpr std::uint64_t microsecond = 1000;
constexpr std::uint64_t millisecond = 1000 * microsecond;

double seconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; }

bool everywhere(std::uint32_t /*step*/, std::uint32_t /*rank*/) { return true; }

std::optional<Waits> analysed(const Simulation& run,
                              bool (*is_traced)(std::uint32_t, std::uint32_t) = everywhere,
                              std::uint64_t event_limit = default_event_limit) {
    const auto file = std::filesystem::path(::testing::TempDir()) /
                      ("waits" + std::to_string(getpid()) + ".fscope");
    run.write(file, is_traced);
    auto profile = load_profile(file);
    auto waits = analyse_waits(profile, overview_of(profile), {event_limit}, {});
    std::filesystem::remove(file);
    return waits;
}

Simulation random_program(std::uint32_t seed, std::uint64_t latency_ns, bool is_synchronous) {
    std::mt19937 random(seed);
    Simulation run(static_cast<std::uint32_t>(2 + random() % 7), latency_ns);
    const auto any_rank = [&] { return static_cast<std::uint32_t>(random() % run.size()); };
    for (int step = 0; step < 6; ++step) {
        for (int turn = 0; turn < 40; ++turn) {
            const auto rank = any_rank();
            const auto other = (rank + 1 + any_rank() % (run.size() - 1)) % run.size();
            run.compute(rank, 1 + random() % (4 * millisecond));
            if (const auto choice = random() % 8; choice == 0) {
                run.broadcast(any_rank());
            } else if (choice == 1) {
                run.allreduce();
            } else {
                run.message(rank, other, is_synchronous && choice == 2);
            }
        }
        run.allreduce();
        run.end_step();
    }
    return run;
}

double worst_error_s(const Simulation& run, const Waits& waits) {
    double worst_s = 0;
    for (std::uint32_t rank = 0; rank < run.size(); ++rank) {
        worst_s = std::max(
            worst_s, std::abs(waits.ranks.at(rank).wait_s - seconds(run.ranks[rank].wait_ns)));
    }
    return worst_s;
}

RC_GTEST_PROP(Waits, AreThoseOfTheSimulationAndAllHaveACause, (std::uint32_t seed)) {
    const auto run = random_program(seed, 50 * microsecond, true);
    const auto waits = analysed(run).value();
    RC_ASSERT(worst_error_s(run, waits) < 1e-9);
    RC_ASSERT(!waits.coverage.estimated);
    double caused_s = 0;
    double critical_s = 0;
    for (const auto& [number, rank] : waits.ranks) {
        caused_s += rank.caused_s;
        critical_s += rank.critical_path_s;
    }
    RC_ASSERT(std::abs(caused_s - waits.wait_s * run.size()) < 1e-9);
    RC_ASSERT(std::abs(critical_s - seconds(run.end_ns())) < 1e-9);
}

RC_GTEST_PROP(Replay, GivesTheTimeOfTheSameProgramWithoutLatency, (std::uint32_t seed)) {
    const auto run = random_program(seed, 700 * microsecond, false);
    const double expected =
        seconds(random_program(seed, 0, false).end_ns()) / seconds(run.end_ns());
    RC_ASSERT(std::abs(analysed(run).value().transfer.value() - expected) < 1e-9);
}

RC_GTEST_PROP(Clocks, OffsetsAndDriftChangeNoWait, (std::uint32_t seed)) {
    auto run = random_program(seed, 5 * microsecond, true);
    std::mt19937_64 random(seed);
    for (std::uint32_t rank = 1; rank < run.size(); ++rank) {
        run.ranks[rank].offset_ns = 1 + random() % (std::uint64_t{1} << 55U);
        run.ranks[rank].drift = rank == 1 ? 5e-4 : static_cast<double>(random() % 500) * 1e-6;
    }
    const auto waits = analysed(run).value();
    RC_ASSERT(waits.coverage.matched_share == 1);
    RC_ASSERT(worst_error_s(run, waits) < 0.002 * seconds(run.end_ns()));
    RC_ASSERT(std::abs(waits.coverage.max_clock_drift.value_or(5e-4) - 5e-4) < 1e-4);
}

// Rank 2 works for 6 ms and sends; then rank 1 works for 2 ms and sends; rank 0 only waits.
Simulation pipeline(int steps) {
    Simulation run(3, 0);
    for (int step = 0; step < steps; ++step) {
        run.compute(2, 6 * millisecond);
        run.message(2, 1, false);
        run.compute(1, 2 * millisecond);
        run.message(1, 0, false);
        run.allreduce();
        run.end_step();
    }
    return run;
}

TEST(Causes, PassThroughARankThatWasItselfWaiting) {
    const auto waits = analysed(pipeline(1)).value();
    EXPECT_NEAR(waits.ranks.at(2).caused_s, 6e-3 + 6e-3, 1e-12);
    EXPECT_NEAR(waits.ranks.at(1).caused_s, 2e-3 + 2e-3, 1e-12);
    EXPECT_EQ(waits.ranks.at(0).caused_s, 0);
    EXPECT_NEAR(waits.ranks.at(2).critical_path_s, 6e-3, 1e-12);
    EXPECT_NEAR(waits.ranks.at(1).critical_path_s, 2e-3, 1e-12);
    EXPECT_NEAR(waits.serialisation.value(), 6.0 / 8, 1e-12);
    EXPECT_NEAR(waits.transfer.value(), 1, 1e-12);
    const auto& spans = waits.timeline.ranks.at(1);
    ASSERT_EQ(spans.size(), 2U);
    EXPECT_EQ(spans[0].culprit, 2U);
    EXPECT_NEAR(spans[1].begin_s, 6e-3, 1e-12);
}

// Rank 2 is on another host. Its message holds up rank 1, and so rank 0, which only sees waiting.
Simulation pipeline_over_link(std::uint64_t message_ns, std::uint64_t byte_ns) {
    Simulation run(3, 200 * microsecond);
    run.ranks[2].offset_ns = 5000 * millisecond;
    run.far_message_ns = message_ns;
    run.far_byte_ns = byte_ns;
    for (std::uint64_t step = 1; step < 5; ++step) {
        run.compute(2, 6 * millisecond);
        run.message(2, 1, false, 1000 * step);
        run.compute(1, 2 * millisecond);
        run.message(1, 0, false);
        run.allreduce();
        run.end_step();
    }
    return run;
}

TEST(Replay, TakesOutTheTransferBetweenHostsAndNoOther) {
    const auto run = pipeline_over_link(millisecond, 800);
    const auto waits = analysed(run).value();
    // The four messages between hosts also lose the 200 us that any other call keeps.
    const auto saved_ns =
        run.end_ns() - pipeline_over_link(0, 0).end_ns() + 4 * (200 * microsecond);
    EXPECT_NEAR(waits.between_hosts_share * seconds(run.end_ns()), seconds(saved_ns), 2e-5);
    EXPECT_NEAR(waits.prices.value().message_s, 1.2e-3, 1e-6);
    EXPECT_NEAR(waits.prices.value().byte_s, 800e-9, 1e-9);
    EXPECT_EQ(analysed(random_program(1, millisecond, true)).value().between_hosts_share, 0);
}

TEST(Replay, TakesOutTheEndOfACollectiveThatQueuesBehindAMessage) {
    for (const std::uint32_t receiver : {0U, 2U}) {
        Simulation run(3, 0);
        run.ranks[2].offset_ns = 5000 * millisecond;
        run.allreduce(3 * millisecond);
        run.compute(1, millisecond);
        run.message(1, receiver, false);
        run.compute(0, 7 * millisecond);
        run.allreduce();
        run.end_step();
        EXPECT_NEAR(analysed(run).value().between_hosts_share, receiver == 2 ? 0.2 : 0, 1e-6);
    }
}

TEST(Coverage, CountsOnlyStepsThatAllRanksTracedAndExtendsThem) {
    const auto run = pipeline(40);
    const auto waits = analysed(run, [](std::uint32_t step, std::uint32_t rank) {
                           return step % (rank == 1 ? 8 : 4) == 0;
                       }).value();
    EXPECT_EQ(waits.coverage.windows, 5U);
    EXPECT_NEAR(waits.coverage.time_share, 5.0 / 40, 1e-9);
    EXPECT_TRUE(waits.coverage.estimated);
    EXPECT_LT(worst_error_s(run, waits), 1e-9);
}

TEST(Coverage, TakesALongStallOutsideTheTracesForWaiting) {
    Simulation run(3, 10 * microsecond);
    for (int step = 0; step < 20; ++step) {
        for (std::uint32_t rank = 0; rank < run.size(); ++rank) {
            run.compute(rank, step == 13 && rank == 1 ? 1000 * millisecond : millisecond);
        }
        run.allreduce();
        run.end_step();
    }
    const auto waits = analysed(run, [](std::uint32_t step, std::uint32_t /*rank*/) {
                           return step % 4 == 0;
                       }).value();
    EXPECT_LT(worst_error_s(run, waits), 0.05);
    EXPECT_NEAR(waits.ranks.at(1).caused_s, 2, 0.1);
    EXPECT_NEAR(waits.calls.at("MPI_Call").wait_s, 2, 0.1);
}

TEST(Coverage, KeepsToTheEventLimit) {
    const auto run = pipeline(40);
    const auto waits = analysed(run, everywhere, 70).value();
    EXPECT_EQ(waits.coverage.events, 70U);
    EXPECT_NE(waits.coverage.method.find("traces of 40 steps; --trace-events"), std::string::npos);
    EXPECT_LT(worst_error_s(run, waits), 1e-9);
}

TEST(Coverage, TakesTheStartOfAStepThatIsLargerThanTheLimit) {
    Simulation run(2, 0);
    for (int turn = 0; turn < 1000; ++turn) {
        run.compute(1, millisecond);
        run.allreduce();
    }
    run.end_step();
    const auto waits = analysed(run, everywhere, 200).value();
    EXPECT_NEAR(waits.coverage.time_share, 0.1, 0.01);
    EXPECT_LT(worst_error_s(run, waits), 1e-9);
}

TEST(Coverage, KeepsASliceThatBeginsAfterAnotherRankHasEnded) {
    const auto slices_read = [](bool has_ended) {
        Profile profile;
        profile.trace_blocks = {
            {0, 0, 0, {.window = 0, .ends_window = true, .ends_run = has_ended}},
            {0, 1, 0, {.window = 0, .ends_window = true}},
            {0, 1, 0, {.window = 1, .ends_window = true, .ends_run = true}}};
        return trace::plan_episodes(profile, default_event_limit).traced_windows;
    };
    EXPECT_EQ(slices_read(true), 2U);
    EXPECT_EQ(slices_read(false), 1U);
}

TEST(Coverage, KnowsNothingIfARankHasNoTraces) {
    EXPECT_FALSE(analysed(random_program(1, microsecond, false),
                          [](std::uint32_t /*step*/, std::uint32_t rank) { return rank == 0; }));
}

}  // namespace
}  // namespace foamscope::analysis
