#include "analysis/counters.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "monitor/probes/phase_counters.h"

namespace foamscope::monitor {
namespace {

using format::ScopeKind;
using testing::HasSubstr;

// A simulated processor, for machines that have no hardware counters.
struct Simulated {
    std::map<std::string, long long> per_ns;  // The events that it knows.
    std::size_t registers = 4;
    std::uint64_t now_ns = 0;
    std::map<std::string, long long> totals{};
    std::uint64_t readings = 0;

    void run(std::uint64_t ns) {
        now_ns += ns;
        for (const auto& [name, rate] : per_ns) {
            totals[name] += rate * static_cast<long long>(ns);
        }
    }
} processor;

constexpr std::uint64_t reading_ns = 10;

class SimulatedEvents final : public EventSet {
public:
    std::string add(const std::string& name) override {
        if (!processor.per_ns.contains(name)) {
            return "unknown";
        }
        if (names_.size() == processor.registers) {
            return "full";
        }
        names_.push_back(name);
        return {};
    }
    void remove(const std::string& /*name*/) override { names_.pop_back(); }
    bool read(std::span<long long> totals) noexcept override {
        processor.run(reading_ns);
        ++processor.readings;
        for (std::size_t index = 0; index < names_.size(); ++index) {
            totals[index] = processor.totals[names_[index]];
        }
        return true;
    }

private:
    std::vector<std::string> names_;
};

PhaseCounters counters_on(Simulated simulated, const std::vector<std::string>& wanted = {}) {
    processor = std::move(simulated);
    return {wanted, [] { return std::make_unique<SimulatedEvents>(); },
            [] { return processor.now_ns; }};
}

format::Entries facts_on(Simulated simulated, const std::vector<std::string>& wanted = {}) {
    format::Entries facts;
    counters_on(std::move(simulated), wanted).describe(facts);
    return facts;
}

std::map<ScopeKind, std::uint64_t> close_record(PhaseCounters& counters) {
    std::vector<format::Cell> cells;
    counters.close_record(cells);
    std::map<ScopeKind, std::uint64_t> counts;
    for (const auto& cell : cells) {
        counts[static_cast<ScopeKind>(cell.key.subject)] += cell.value;
    }
    return counts;
}

TEST(SimulatedCounters, FallBackToOtherPresets) {
    auto facts = facts_on({{{"PAPI_TOT_CYC", 3},
                            {"PAPI_TOT_INS", 6},
                            {"PAPI_L2_DCM", 1},
                            {"PAPI_FP_OPS", 2},
                            {"perf::TASK-CLOCK", 1}}});
    EXPECT_EQ(facts["counters"], "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L2_DCM,PAPI_FP_OPS");
    EXPECT_FALSE(facts.contains("counters_missing"));
}

TEST(SimulatedCounters, SayWhatDoesNotFit) {
    auto facts = facts_on(
        {{{"PAPI_TOT_CYC", 3}, {"PAPI_TOT_INS", 6}, {"PAPI_L3_TCM", 1}, {"PAPI_DP_OPS", 2}}, 3});
    EXPECT_EQ(facts["counters"], "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L3_TCM");
    EXPECT_EQ(facts["counters_missing"], "FLOPs");
    EXPECT_EQ(facts["counters_cause"], "full");
}

TEST(SimulatedCounters, ThatStandStillGiveWayToSoftwareEvents) {
    auto facts = facts_on({{{"PAPI_TOT_CYC", 0}, {"PAPI_TOT_INS", 0}, {"perf::TASK-CLOCK", 1}}});
    EXPECT_EQ(facts["counters"], "perf::TASK-CLOCK");
    EXPECT_THAT(facts["counters_cause"], HasSubstr("stand still"));
}

TEST(SimulatedCounters, KeepTheGoodOnesOfAUsersList) {
    const auto counters =
        counters_on({{{"A", 1}, {"B", 1}, {"A,B", 1}}}, {"B", "typo", "B", "A,B", "A"});
    format::Entries facts;
    counters.describe(facts);
    EXPECT_EQ(facts["counters"], "B,A");
    EXPECT_EQ(counters.shortfall(), "typo, A,B (unknown; that is not the name of an event)");
}

TEST(SimulatedCounters, AreExactForLongPhases) {
    auto counters = counters_on({{{"A", 2}}}, {"A"});
    processor.run(1'000'000);
    counters.enter_phase(ScopeKind::linear_solver);
    processor.per_ns["A"] = 7;
    processor.run(3'000'000);
    EXPECT_THAT(
        close_record(counters),
        testing::ElementsAre(std::pair(ScopeKind::other, 2 * (1'000'000 + reading_ns)),
                             std::pair(ScopeKind::linear_solver, 7 * (3'000'000 + reading_ns))));
}

RC_GTEST_PROP(SimulatedCounters, LoseNothingAndAreReadRarely,
              (const std::vector<std::pair<std::uint8_t, std::uint16_t>>& stays)) {
    auto counters = counters_on({{{"A", 1000}}}, {"A"});
    const auto before = processor;
    std::map<ScopeKind, std::uint64_t> time_ns;
    for (const auto& [kind, ns] : stays) {
        const auto phase = static_cast<ScopeKind>(kind % format::phase_count);
        counters.enter_phase(phase);
        processor.run(ns / 8U);
        time_ns[phase] += ns / 8U;
    }
    auto counts = close_record(counters);
    const auto all_ns = processor.now_ns - before.now_ns;
    const auto readings = processor.readings - before.readings;
    RC_ASSERT(readings <= all_ns / (100 * reading_ns) + 1);
    std::uint64_t sum = 0;
    for (const auto& [phase, count] : counts) {
        sum += count;
        RC_ASSERT(count <= 1000 * (time_ns[phase] + 2 * readings * reading_ns) +
                               readings * format::phase_count);
    }
    RC_ASSERT(sum == 1000 * all_ns);
}

TEST(SimulatedCounters, EstimateThePhasesOfShortStepsFromAFewOfThem) {
    auto counters = counters_on({{{"A", 1}}}, {"A"});
    std::map<ScopeKind, double> expected;
    std::map<ScopeKind, double> found;
    const auto stay = [&](ScopeKind phase, long long rate, std::uint64_t ns) {
        counters.enter_phase(phase);
        processor.per_ns["A"] = rate;
        processor.run(ns);
        expected[phase] += static_cast<double>(rate) * static_cast<double>(ns);
    };
    constexpr std::uint64_t steps = 1000;
    for (std::uint64_t step = 0; step < steps; ++step) {
        for (int equation = 0; equation < 4; ++equation) {
            stay(ScopeKind::other, 9, 3000);
            stay(ScopeKind::linear_solver, 2, 2000 + step % 7 * 1000);
        }
        if (step == 501) {
            stay(ScopeKind::write, 30, 50'000);
        }
        for (const auto& [phase, count] : close_record(counters)) {
            found[phase] += static_cast<double>(count);
        }
    }
    for (const auto& [phase, count] : expected) {
        EXPECT_NEAR(found[phase], count, count / 100);
    }
    EXPECT_LT(processor.readings, steps * 3 / 2);
}

// Generated: each rank spends 1 s in assembly and 3 s in a linear solver.
analysis::Profile generated_profile(std::uint32_t ranks) {
    analysis::Profile profile;
    profile.scopes = {{{0, ScopeKind::other, "run"}, {1.0 * ranks, 0, 0}, ranks, 0},
                      {{0, ScopeKind::linear_solver, "p"}, {3.0 * ranks, 0, 0}, ranks, 0}};
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        profile.ranks[rank].scopes = {{1, 0, 0}, {3, 0, 0}};
    }
    return profile;
}

void count_hardware(analysis::Rank& rank) {
    rank.counters = {{"PAPI_TOT_CYC", {2000, 0, 6000}},
                     {"PAPI_TOT_INS", {5000, 0, 3000}},
                     {"PAPI_L2_DCM", {10, 0, 90}},
                     {"PAPI_FP_OPS", {500, 0, 300}}};
}

TEST(CounterRates, FollowFromGeneratedCounts) {
    auto profile = generated_profile(2);
    count_hardware(profile.ranks[0]);
    count_hardware(profile.ranks[1]);
    const auto summary = analysis::counters_of(profile);
    EXPECT_TRUE(summary.has_hardware);
    EXPECT_THAT(summary.note, testing::StartsWith("The division among phases"));
    ASSERT_EQ(summary.rows.size(), 3U);
    const auto& whole = summary.rows[0];
    EXPECT_EQ(whole.events.at("PAPI_TOT_CYC"), 16000U);
    EXPECT_EQ(whole.ipc, 1.0);
    EXPECT_EQ(whole.cycles_per_s, 2000.0);
    EXPECT_EQ(whole.flops_per_s, 200.0);
    EXPECT_EQ(whole.cache_misses_per_1000_instructions, 12.5);
    const auto& solvers = summary.rows[1];
    EXPECT_EQ(solvers.phase, "linear_solvers");
    EXPECT_EQ(solvers.ipc, 0.5);
    EXPECT_EQ(solvers.flops_per_s, 100.0);
    EXPECT_EQ(solvers.cache_misses_per_1000_instructions, 30.0);
    EXPECT_EQ(summary.rows[2].ipc, 2.5);
}

TEST(CounterRates, LeaveOutTheRanksThatCouldNotCount) {
    auto profile = generated_profile(2);
    count_hardware(profile.ranks[0]);
    profile.ranks[1].facts = {{"counters_missing", "cycles"}, {"counters_cause", "none here"}};
    const auto summary = analysis::counters_of(profile);
    EXPECT_EQ(summary.rows.at(0).cycles_per_s, 2000.0);
    EXPECT_THAT(summary.note, HasSubstr("Some ranks could not count cycles: none here."));
}

TEST(CounterRates, AreNotAvailableRatherThanZero) {
    auto profile = generated_profile(1);
    EXPECT_TRUE(analysis::counters_of(profile).rows.empty());
    profile.ranks[0].counters = {
        {"perf::TASK-CLOCK", {7}}, {"page-faults", {1}}, {"PAPI_TOT_CYC", {}}, {"PAPI_DP_OPS", {}}};
    const auto summary = analysis::counters_of(profile);
    const auto& whole = summary.rows.at(0);
    EXPECT_FALSE(summary.has_hardware);
    EXPECT_FALSE(whole.ipc || whole.cycles_per_s || whole.flops_per_s ||
                 whole.cache_misses_per_1000_instructions || summary.cpu_migrations);
}

}  // namespace
}  // namespace foamscope::monitor
