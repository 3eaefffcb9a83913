#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>

#include "analysis/diagnosis.h"
#include "analysis/load.h"
#include "analysis/predict/forecast.h"
#include "analysis/predict/traffic.h"

namespace foamscope::analysis::predict {
namespace {

using testing::HasSubstr;

Profile stored(const std::string& name) {
    auto profile = load_profile(FIXTURES "/" + name + ".fscope", {.topology = true});
    profile.trace_blocks.clear();
    return profile;
}

const Sample& sample(const std::string& name) {
    static std::map<std::string, Sample> samples;
    if (!samples.contains(name)) {
        samples[name] = sample_of(diagnose(stored(name)));
    }
    return samples[name];
}

Calibration machine_with(std::vector<MemoryRate> memory, std::uint64_t cache_bytes = 4096) {
    Calibration machine;
    machine.cores = machine.ranks_per_host = memory.back().ranks;
    machine.cache_bytes = cache_bytes;
    machine.memory = std::move(memory);
    machine.links = {{"host", 1, 3e-7, 8e9}, {"switch", 4, 2e-6, 1e9}, {"site", 16, 9e-6, 1e8}};
    return machine;
}

TEST(MachineFile, IsReadAsWritten) {
    const auto text = render_calibration(machine_with({{1, 1e10}, {4, 2.5e10}}));
    const auto machine = parse_calibration(text, "m.json");
    EXPECT_EQ(render_calibration(machine), text);
    EXPECT_DOUBLE_EQ(machine.bandwidth(2), 1.5e10);
    EXPECT_DOUBLE_EQ(machine.bandwidth(9), 2.5e10);
    for (const auto& [hosts, level] : std::map<std::uint32_t, std::string>{
             {1, "host"}, {2, "switch"}, {4, "switch"}, {5, "site"}, {99, "site"}}) {
        EXPECT_EQ(machine.link_for(hosts).value_or(Link{}).level, level);
    }
}

RC_GTEST_PROP(MachineFile, DamageIsRefusedByNameOrLeavesUsableRates, (char byte)) {
    auto text = render_calibration(machine_with({{1, 1e10}, {4, 2.5e10}}));
    text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] = byte;
    try {
        RC_ASSERT(parse_calibration(text, "m.json").bandwidth(3) > 0);
    } catch (const std::runtime_error& error) {
        RC_ASSERT(std::string(error.what()).starts_with("m.json: "));
    }
}

TEST(Model, GivesACaptureItsOwnTime) {
    for (const auto* name : {"pitzDaily", "pitzDaily-serial", "aachenBomb", "narrow-link"}) {
        const auto& own = sample(name);
        EXPECT_NEAR(estimate(own, own.shape, {}).total_s(), own.wall_s, 0.01 * own.wall_s) << name;
    }
}

TEST(Model, EstimatesTheCountsThatRealRunsHad) {
    for (const auto* name : {"pitzDaily", "tiny-mesh", "counterFlowFlame2D", "motorBike"}) {
        auto blind = sample(name);
        const auto counted = std::exchange(blind.traffic, std::nullopt).value_or(Traffic{});
        const auto guess = traffic_at(blind, blind.shape);
        EXPECT_LT(std::abs(std::log2(guess.reductions / counted.reductions)), 1) << name;
        EXPECT_LT(std::abs(std::log2(guess.messages / counted.messages)), 1) << name;
    }
}

TEST(Model, SaturatedMemoryStopsTheGainWithinAHost) {
    const auto speedup = [](double rate_of_16) {
        const Machines machines{machine_with({{1, 2e10}, {16, rate_of_16}}, 1U << 25U), {}};
        const auto& serial = sample("pitzDaily-serial");
        return estimate(serial, {1e7, 10, 1, 1}, machines).total_s() /
               estimate(serial, {1e7, 10, 16, 16}, machines).total_s();
    };
    EXPECT_GT(speedup(3.2e11), 11);
    EXPECT_LT(speedup(2e10), 6);
}

RC_GTEST_PROP(Forecast, IsOrderedAndFollowsItsRule, ()) {
    const auto& own = sample(*rc::gen::element("pitzDaily", "pitzDaily-serial", "narrow-link"));
    Question question;
    question.cells = std::pow(2, *rc::gen::resize(100, rc::gen::inRange(0, 36)));
    question.ranks_per_host = *rc::gen::inRange(1U, 200U);
    question.least_efficiency = *rc::gen::resize(100, rc::gen::inRange(0, 101)) / 100.0;
    question.machines.other = machine_with({{1, 1e10}, {64, 2e11}}, 1U << 28U);
    const auto forecast = forecast_of({own}, question);
    const auto& best = forecast.rows[forecast.recommended];
    for (const auto& row : forecast.rows) {
        RC_ASSERT(0 < row.low_s);
        RC_ASSERT(row.low_s < row.time_s());
        RC_ASSERT(std::isfinite(row.high_s));
        RC_ASSERT(row.efficiency < question.least_efficiency || row.time_s() >= best.time_s());
        auto slower = question.machines;
        for (auto& link : slower.other->links) {
            link.latency_s *= 10;
        }
        RC_ASSERT(estimate(own, row.shape, slower).total_s() >= row.time_s() * (1 - 1e-9));
    }
}

TEST(Forecast, LearnsHowTheCaseGrowsFromTwoMeshes) {
    auto coarse = sample("pitzDaily-serial");
    coarse.solvers.clear();
    coarse.other_s = coarse.wall_s = 1;
    auto fine = coarse;
    fine.shape.cells *= 4;
    fine.other_s = fine.wall_s = 16;
    Question question;
    question.ranks = {1};
    question.cells = coarse.shape.cells * 8;
    EXPECT_NEAR(forecast_of({coarse, fine}, question).rows[0].time_s(), 64, 5);
    EXPECT_LT(forecast_of({coarse}, question).rows[0].time_s(), 10);
}

TEST(Forecast, FurtherStepsGoAtTheLatePace) {
    Sample slow_start;
    slow_start.shape.steps = 4;
    slow_start.step_s = {5, 3, 1, 1};
    EXPECT_DOUBLE_EQ(slow_start.length_of(1), 0.5);
    EXPECT_DOUBLE_EQ(slow_start.length_of(14), 2);
}

// The finding's evidence, or the reason against it.
std::string memory_verdict(const Calibration& machine) {
    const auto findings = diagnose(stored("pitzDaily"), {}, {}, &machine).findings;
    for (const auto& finding : findings.found) {
        if (finding.id == "memory-bandwidth") {
            return "found, " + finding.details.at("ranks_per_host") + ": " + finding.evidence;
        }
    }
    const auto match = std::ranges::find(findings.ruled_out, "memory-bandwidth", &RuledOut::id);
    return match == findings.ruled_out.end() ? "" : match->reason;
}

TEST(MemoryBandwidth, IsFoundOnlyAtTheLimit) {
    EXPECT_THAT(memory_verdict(machine_with({{1, 5e9}, {2, 5.2e9}})),
                HasSubstr("found, 1: By an estimate"));
    EXPECT_THAT(memory_verdict(machine_with({{1, 5e9}, {2, 5.2e9}}, 1U << 25U)), HasSubstr("fits"));
    EXPECT_THAT(memory_verdict(machine_with({{1, 2.6e9}, {2, 5.2e9}})), HasSubstr("still scales"));
    EXPECT_THAT(memory_verdict(machine_with({{1, 5e11}, {2, 5e11}})), HasSubstr("not the limit"));
    EXPECT_THAT(memory_verdict(machine_with({{1, 5e9}})), HasSubstr("Calibrate with more"));
}

}  // namespace
}  // namespace foamscope::analysis::predict
