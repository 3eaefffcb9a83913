#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tune/candidates.h"
#include "tune/residuals.h"
#include "tune/result.h"
#include "tune/timeline.h"

namespace foamscope::tune {
namespace {

TEST(Fields, ADifferenceIsAShareOfTheVariation) {
    const Field reference{1, {299, 301, 299, 301}};
    const Field shifted{1, {299.5, 301.5, 299.5, 301.5}};
    EXPECT_DOUBLE_EQ(field_difference(shifted, reference, {}, false), 0.5);
    EXPECT_DOUBLE_EQ(field_difference(shifted, reference, {}, true), 0);
    const std::vector<std::uint32_t> swapped{1, 0, 3, 2};
    EXPECT_DOUBLE_EQ(field_difference({1, {301, 299, 301, 299}}, reference, swapped, false), 0);
    EXPECT_DOUBLE_EQ(field_difference({1, {1001, 1001}}, {1, {1000, 1000}}, {}, false), 1);
    EXPECT_TRUE(std::isinf(field_difference({1, {299, 301, 299, NAN}}, reference, {}, false)));
    EXPECT_TRUE(std::isinf(field_difference({1, {299, 301}}, reference, {}, false)));
}

RC_GTEST_PROP(Fields, ShuffledCellsFindTheirPartners, (std::uint32_t seed)) {
    std::mt19937 random(seed);
    std::vector<std::uint32_t> order(*rc::gen::inRange(1U, 200U));
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::shuffle(order, random);
    std::uniform_real_distribution<double> nudge(-0.2, 0.2);
    Centres reference{3};
    Centres cells{3};
    for (std::uint32_t cell = 0; cell < order.size(); ++cell) {
        for (const std::uint32_t stride : {1U, 6U, 36U}) {
            const auto place = [&](std::uint32_t index) { return index / stride % 6; };
            reference.values.push_back(place(cell));
            cells.values.push_back(place(order[cell]) + nudge(random));
        }
    }
    RC_ASSERT(match_cells(cells, reference) == order);
}

analysis::Profile solved(double initial, double final, std::uint64_t limit_hits) {
    analysis::Profile profile;
    auto& steps = profile.steps.emplace();
    for (std::uint64_t step = 0; step < 8; ++step) {
        steps[step].equations[{"", "p", "GAMG"}] = {1, 5, 0, 0, initial, final, limit_hits};
    }
    return profile;
}

TEST(Residuals, ATrialMayMissItsToleranceOnlyByLessThanTheBaseline) {
    EXPECT_FALSE(tolerance_fault(solved(1, 9e-7, 0), solved(1, 1e-7, 0)));
    EXPECT_TRUE(tolerance_fault(solved(1, 1e-7, 1), solved(1, 1e-7, 0)));
    EXPECT_TRUE(tolerance_fault(solved(1, 2e-3, 1), solved(1, 1e-3, 1)));
    EXPECT_FALSE(tolerance_fault(solved(1, 5e-4, 1), solved(1, 1e-3, 1)));
    EXPECT_TRUE(tolerance_fault(solved(1, NAN, 0), solved(1, 1e-7, 0)));
}

TEST(Residuals, HigherOnesAreWorseConvergence) {
    EXPECT_FALSE(convergence_fault(solved(1.05e-3, 0, 0), solved(1e-3, 0, 0)));
    EXPECT_TRUE(convergence_fault(solved(1.2e-3, 0, 0), solved(1e-3, 0, 0)));
    EXPECT_FALSE(stability_fault(solved(1e-4, 0, 0), solved(1e-6, 0, 0)));
    EXPECT_TRUE(stability_fault(solved(0.7, 0, 0), solved(0.06, 0, 0)));
}

TEST(Confirmation, NoiseAlonePassesForAGainOnceInForty) {
    std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed)
    std::lognormal_distribution<double> noise(0, 0.1);
    int false_gains = 0;
    int true_gains = 0;
    for (int experiment = 0; experiment < 800; ++experiment) {
        std::array<std::vector<double>, 3> times;
        for (int round = 0; round < 5; ++round) {
            times[0].push_back(noise(random));
            times[1].push_back(noise(random));
            times[2].push_back(noise(random) / 1.5);
        }
        false_gains += ratio_of(times[0], times[1]).low > 1 ? 1 : 0;
        true_gains += ratio_of(times[0], times[2]).low > 1 ? 1 : 0;
    }
    EXPECT_NEAR(false_gains, 20, 12);
    EXPECT_GT(true_gains, 760);
}

TEST(Timeline, GivesWholeStepsWithinTheRun) {
    Trial probe;
    probe.fate = Fate::cut_short;
    for (int step = 1; step <= 10; ++step) {
        probe.profile.series.push_back({.time = 0.5 * step, .wall_s = 2, .mean = {}});
    }
    const Timeline timeline(probe, 50);
    EXPECT_EQ(timeline.time_after(0), 1.5);
    EXPECT_EQ(timeline.time_after(9), 2);
    EXPECT_EQ(timeline.time_after(31), 7);
    EXPECT_EQ(timeline.time_after(1e4), 50);
}

TEST(Decomposition, CutsTheLongestAxesAndNoFlatOne) {
    using Parts = std::array<std::uint32_t, 3>;
    EXPECT_EQ(split_evenly(8, {1, 1, 1}), (Parts{2, 2, 2}));
    EXPECT_EQ(split_evenly(12, {1, 0, 3}), (Parts{2, 1, 6}));
}

}  // namespace
}  // namespace foamscope::tune
