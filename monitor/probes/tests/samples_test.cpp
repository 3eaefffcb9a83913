#include "format/samples.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "analysis/hotspots.h"
#include "monitor/probes/components.h"
#include "monitor/probes/function_names.h"
#include "monitor/probes/sample_buffer.h"
#include "monitor/probes/sample_timer.h"

namespace foamscope::monitor {
namespace {

using namespace std::string_literals;

const format::Samples example{
    10'000'000, {"libm.so.6", "exp", "chemistry"}, {{0, 1, 2}}, {{7, 0, 1}, {9, 0, 2}}};

TEST(SamplesBlock, MatchesTheWorkedExampleInTheDocs) {
    EXPECT_EQ(format::encode_samples(example),
              "\x80\xad\xe2\x04\x03\x09libm.so.6\x03"s
              "exp\x09"
              "chemistry"
              "\x01\0\x01\x02\x02\x07\0\x01\x02\0\x02");
}

RC_GTEST_PROP(SamplesBlock, RoundTripsAndRefusesEachTruncation,
              (const std::vector<std::pair<std::uint64_t, std::uint32_t>>& entries)) {
    auto samples = example;
    for (const auto& [record, weight] : entries) {
        samples.samples.push_back({record, 0, weight});
    }
    const auto content = format::encode_samples(samples);
    RC_ASSERT(format::decode_samples(content) == samples);
    const auto size = *rc::gen::inRange<std::size_t>(0, content.size());
    RC_ASSERT_THROWS_AS(format::decode_samples(content.substr(0, size)), format::Malformed);
}

TEST(Hotspots, AreMeansOverRanksOfTheWantedRecords) {
    auto other = example;
    other.names = {"libmine.so", "f", "user:libmine.so"};
    analysis::Hotspots hotspots;
    const auto all = [](std::uint64_t) { return true; };
    EXPECT_GT(
        add_samples(hotspots, 0, encode_samples(example), [](auto record) { return record == 7; }),
        0U);
    add_samples(hotspots, 1, encode_samples(other), all);
    EXPECT_EQ(hotspots.samples, 3U);
    const auto components = components_of(hotspots);
    ASSERT_EQ(components.size(), 2U);
    EXPECT_EQ(components[0].title, "Library libmine.so");
    EXPECT_DOUBLE_EQ(components[0].time_s, 0.015);
    EXPECT_DOUBLE_EQ(components[1].share, 0.25);
    const auto functions = functions_of(hotspots, 1);
    ASSERT_EQ(functions.size(), 1U);
    EXPECT_EQ(functions[0].function, "f");
    EXPECT_DOUBLE_EQ(functions[0].share, 0.75);
    EXPECT_EQ(add_samples(hotspots, 1, encode_samples(other), all), 0U);
}

TEST(Hotspots, TakeNothingFromADamagedBlock) {
    auto damaged = example;
    damaged.samples.push_back({10, 1, 1});
    analysis::Hotspots hotspots;
    EXPECT_THROW(add_samples(hotspots, 0, encode_samples(damaged), [](auto) { return true; }),
                 format::Malformed);
    EXPECT_EQ(hotspots.samples, 0U);
    EXPECT_TRUE(components_of(hotspots).empty());
}

TEST(SampleBuffer, KeepsTheSharesOfALongStepInFixedMemory) {
    constexpr std::uint64_t periods = 1'000'000;
    SampleBuffer buffer;
    std::uint64_t now = 0;
    while (now < periods) {
        const auto stride = buffer.stride();
        now += stride;
        buffer.add(stride).registers.pc = now < periods / 4 ? 1 : 2;
    }
    buffer.close_record(5);
    buffer.add(1);
    std::array<std::uint64_t, 3> weights{};
    const auto samples = buffer.take();
    for (const auto& sample : samples) {
        weights.at(sample.registers.pc) += sample.weight;
        EXPECT_EQ(sample.record, 5U);
    }
    EXPECT_GE(samples.size(), SampleBuffer::capacity / 2);
    EXPECT_EQ(weights[1] + weights[2], now);
    EXPECT_NEAR(static_cast<double>(weights[1]), periods / 4.0, periods / 500.0);
    EXPECT_EQ(buffer.stride(), 1U);
    buffer.close_record(6);
    EXPECT_EQ(buffer.take().size(), 1U);
}

TEST(SampleBuffer, ThinsADayOfSamples) {
    SampleBuffer buffer;
    std::uint64_t count = 0;
    for (std::uint64_t now = 0; now < std::uint64_t{24} * 3600 * 100; now += buffer.stride()) {
        buffer.add(buffer.stride());
        buffer.close_record(0);
        count += buffer.take().size();
    }
    EXPECT_THAT(count, testing::AllOf(testing::Gt(240'000U), testing::Lt(250'000U)));
}

TEST(SampleTimer, KnowsWhichKernelsCouldInterruptASystemCall) {
    EXPECT_FALSE(defers_cpu_timers("4.18.0-553.el8_10.x86_64"));
    EXPECT_FALSE(defers_cpu_timers("5.4.0"));
    EXPECT_FALSE(defers_cpu_timers("unknown"));
    EXPECT_TRUE(defers_cpu_timers("6.1.0-18-amd64"));
}

TEST(FunctionNames, LoseReturnTypesParametersAndLongArguments) {
    for (const auto& [name, expected] : std::vector<std::pair<std::string, std::string>>{
             {"memcpy@@GLIBC_2.14", "memcpy"},
             {"_ZNK4Foam10GAMGSolver18solveCoarsestLevelERNS_5FieldIdEERKS2_",
              "Foam::GAMGSolver::solveCoarsestLevel"},
             {"Foam::tmp<Foam::Field<double> > Foam::operator*<double>(A<B> const&)",
              "Foam::operator*<double>"},
             {"bool Foam::operator< <int>(int, int)", "Foam::operator< <int>"},
             {"Foam::kEpsilon<Foam::A<Foam::B> >::correct() [clone .cold]",
              "Foam::kEpsilon<...>::correct"},
             {"a::(anonymous namespace)::f(int) const::{lambda(int)#1}::operator()(int) const",
              "a::f::{lambda}::operator()"},
             {"operator delete[](void*, unsigned long)", "operator delete[]"},
             {"non-virtual thunk to A::b[abi:cxx11]()", "A::b"},
             {"decltype (a<b) f<int>(int)", "f<int>"}}) {
        EXPECT_EQ(shortened(demangled(name), 8), expected);
    }
}

RC_GTEST_PROP(FunctionNames, OfAnyShapeEndAndNeverGrow, ()) {
    const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
        "<", ">", "(", ")", "[", "]", " ", "::", "operator", "a", "decltype"));
    std::string name;
    for (const auto& piece : pieces) {
        name += piece;
    }
    RC_ASSERT(shortened(name, 8).size() <= name.size());
}

TEST(Components, KnowLibrariesByNameAndFolder) {
    EXPECT_EQ(maker_of("/foam/lib/libspecie.so", "/foam/lib"), Maker::openfoam);
    EXPECT_EQ(maker_of("/foam/lib/libstdc++.so.6", "/foam/lib"), Maker::system);
    EXPECT_EQ(maker_of("/foam/lib/openmpi/libPstream.so", "/foam/lib"), Maker::mpi);
    EXPECT_EQ(maker_of("/foam/lib2/libmyTurbulenceModels.so", "/foam/lib"), Maker::user);
    EXPECT_EQ(maker_of("/usr/lib/libblas.so.3", ""), Maker::system);
}

TEST(Components, DoNotTrustWhereASharedTemplateLies) {
    const auto* turbulence = "libturbulenceModels.so";
    EXPECT_EQ(claim_of(Maker::openfoam, turbulence, "Foam::operator*<...>", true).component,
              "fields");
    EXPECT_EQ(claim_of(Maker::user, "libmine.so", "Foam::fvm::div<...>", true).component,
              "assembly");
    EXPECT_EQ(
        claim_of(Maker::user, "libmine.so", "Foam::RASModels::mine<...>::correct", true).component,
        "user:libmine.so");
    EXPECT_EQ(claim_of(Maker::program, "a.out", "Foam::RASModels::kEpsilon<...>::correct", true)
                  .component,
              "turbulence");
    EXPECT_EQ(claim_of(Maker::openfoam, turbulence, "Foam::linearViscousStress<...>::divDevRhoReff",
                       false)
                  .component,
              "assembly");
}

}  // namespace
}  // namespace foamscope::monitor
