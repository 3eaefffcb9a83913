#include <gtest/gtest.h>

#include <cmath>
#include <iostream>
#include <numeric>
#include <random>

#include "analysis/compare/comparison.h"
#include "analysis/student.h"

namespace foamscope::analysis::compare {
namespace {

// The standard library's distributions differ between its makers.
class Noise {
public:
    double uniform() { return (static_cast<double>(random_()) + 0.5) / 0x1p32; }
    double normal() {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(6.283185307179586 * uniform());
    }

    /// A trend and write spikes, times `scale`, times 5% of AR(1) noise.
    std::vector<double> steps(std::size_t count, double scale, double correlation) {
        std::vector<double> times(count);
        double state = normal();
        for (std::size_t step = 0; step < count; ++step) {
            state = correlation * state + std::sqrt(1 - correlation * correlation) * normal();
            const double work = 2 - static_cast<double>(step) / static_cast<double>(count) +
                                (step % 25 == 24 ? 2 : 0);
            times[step] = scale * work * (1 + 0.05 * state);
        }
        return times;
    }

private:
    std::mt19937 random_{20260101};  // NOLINT(bugprone-random-generator-seed): a test must repeat.
};

int holds(const std::optional<Interval>& interval, double value) {
    return interval.value().low <= value && value <= interval.value().high ? 1 : 0;
}

TEST(Student, AgreesWithThePublishedTable) {
    struct Row {
        double probability, degrees, value;
    };
    for (const auto [probability, degrees, value] :
         {Row{0.975, 1, 12.706}, Row{0.975, 2, 4.303}, Row{0.975, 4, 2.776}, Row{0.975, 8, 2.306},
          Row{0.975, 30, 2.042}, Row{0.975, 120, 1.980}, Row{0.975, 1e9, 1.960},
          Row{0.95, 1, 6.314}, Row{0.95, 10, 1.812}, Row{0.9, 3, 1.638}, Row{0.995, 5, 4.032},
          Row{0.995, 1, 63.657}, Row{0.75, 2, 0.816}, Row{0.5, 7, 0}}) {
        EXPECT_NEAR(student_quantile(probability, degrees), value, 6e-4) << degrees;
    }
}

TEST(Interval, CoversCorrelatedStepsWhereANaiveOneDoesNot) {
    constexpr int trials = 300;
    Noise noise;
    for (const auto& [count, correlation] : {std::pair{200U, 0.0}, {200U, 0.9}, {30U, 0.7}}) {
        double ours = 0;
        double naive = 0;
        for (int trial = 0; trial < trials; ++trial) {
            const auto a = noise.steps(count, 1, correlation);
            const auto b = noise.steps(count, 1.2, correlation);
            ours += holds(ratio_over_steps(a, b), 1.2);
            const double ratio = sum_of(b) / sum_of(a);
            double squares = 0;
            for (std::size_t step = 0; step < count; ++step) {
                squares += std::pow(b[step] - ratio * a[step], 2);
            }
            const double half = 2 * std::sqrt(squares) / sum_of(a);
            naive += holds(Interval{ratio - half, ratio + half}, 1.2);
        }
        std::cout << count << " steps, correlation " << correlation << ": " << ours / trials
                  << ", naive " << naive / trials << '\n';
        EXPECT_NEAR(ours / trials, confidence, 0.04);
        EXPECT_EQ(naive / trials<0.7, correlation> 0);
    }
}

TEST(Interval, CoversRepeatedRuns) {
    constexpr int trials = 400;
    Noise noise;
    for (const auto& [before, after] : {std::pair{4U, 3U}, {1U, 4U}}) {
        double covered = 0;
        for (int trial = 0; trial < trials; ++trial) {
            std::vector<double> a(before);
            std::vector<double> b(after);
            std::generate(a.begin(), a.end(), [&] { return 10 + noise.normal(); });
            std::generate(b.begin(), b.end(), [&] { return 20 + 2 * noise.normal(); });
            covered += holds(ratio_over_runs(a, b), 2);
        }
        EXPECT_NEAR(covered / trials, confidence, 0.035);
    }
}

TEST(Interval, IsWelchsForRepeats) {
    // Both variances are 1, so there are 4 degrees of freedom.
    const auto interval = difference_over_runs(std::array{1., 2., 3.}, std::array{6., 7., 8.});
    EXPECT_NEAR(interval.value().high, 5 + 2.776 * std::sqrt(2. / 3), 1e-3);
    EXPECT_FALSE(difference_over_runs(std::array{1.}, std::array{2.}));
}

// `times` are the steps' wall times, all spent computing.
Run run_of(const std::vector<double>& times, double delta_t = 1, std::int64_t first = 1) {
    static std::uint64_t id = 0;
    Run run;
    run.profile.run_id = ++id;
    run.profile.rank_count = 1;
    run.profile.complete = true;
    for (auto index = first; run.steps.size() < times.size(); ++index) {
        run.steps.push_back({index, static_cast<double>(index - 1) * delta_t,
                             static_cast<double>(index) * delta_t});
    }
    run.by_step = {{wall_time, times}};
    run.whole = {{wall_time, {sum_of(times)}}};
    return run;
}

Run even_run(std::size_t steps, double step_s, double delta_t = 1, std::int64_t first = 1) {
    return run_of(std::vector(steps, step_s), delta_t, first);
}

Comparison compared(const compare::Run& a, const compare::Run& b, const Options& options = {}) {
    return compare_sides({{a}, {b}}, options);
}

TEST(Compare, SharedTrendsAndSpikesCancel) {
    std::vector<double> a(100);
    std::iota(a.begin(), a.end(), 1);
    a[50] = 1000;
    auto b = a;
    for (auto& time : b) {
        time *= 1.1;
    }
    const auto interval = compared(run_of(a), run_of(b)).differences[0].interval.value();
    EXPECT_NEAR(interval.low, 1.1, 1e-9);
    EXPECT_NEAR(interval.high, 1.1, 1e-9);
}

TEST(Compare, TakesTheStepsThatBothHave) {
    const auto found = compared(run_of({9, 9, 1, 2, 3}), run_of({2, 4, 6, 9}, 1, 3));
    EXPECT_EQ(found.basis, Basis::step);
    EXPECT_EQ(found.pieces.size(), 3);
    EXPECT_DOUBLE_EQ(found.differences[0].ratio, 2);
    EXPECT_FALSE(found.differences[0].interval);
    EXPECT_EQ(found.warnings.size(), 2);
}

TEST(Compare, GoesBySimulatedTimeWhenTheTimeStepsDiffer) {
    const auto fine = even_run(100, 1, 0.1);
    const auto coarse = even_run(60, 1.5, 0.25);
    const auto found = compared(fine, coarse);
    EXPECT_EQ(found.basis, Basis::time);
    EXPECT_EQ(found.pieces.size(), 40);
    EXPECT_NEAR(found.differences[0].ratio, 0.6, 1e-9);
    EXPECT_DOUBLE_EQ(compared(fine, coarse, {.basis = Basis::step}).differences[0].ratio, 1.5);
    EXPECT_DOUBLE_EQ(compared(fine, coarse, {.basis = Basis::run}).differences[0].ratio, 0.9);
}

TEST(Compare, LeavesOutTheTimeThatOneRunHasLost) {
    auto torn = even_run(20, 1, 0.5);
    torn.steps.erase(torn.steps.begin() + 4, torn.steps.begin() + 7);
    torn.by_step[wall_time].resize(17);
    const auto found = compared(even_run(10, 1), torn);
    EXPECT_EQ(found.pieces.size(), 8);
    EXPECT_DOUBLE_EQ(found.differences[0].ratio, 2);
}

TEST(Compare, TakesRunsWithNothingInCommonInOrder) {
    const auto later = even_run(30, 3, 1, 101);
    const auto found = compared(even_run(20, 1), later);
    EXPECT_EQ(found.basis, Basis::order);
    EXPECT_DOUBLE_EQ(found.differences[0].ratio, 3);
    EXPECT_THROW(compared(even_run(20, 1), later, {.basis = Basis::time}), std::runtime_error);
}

TEST(Compare, FailsOnlyBeyondBothTheLimitAndTheNoise) {
    const auto fails = [](double step_s, const Options& options) {
        return compared(even_run(20, 1), even_run(20, step_s), options).fails();
    };
    EXPECT_TRUE(fails(1.11, {.limit = 0.1}));
    EXPECT_FALSE(fails(1.09, {.limit = 0.1}));
    EXPECT_FALSE(fails(0.5, {.limit = 0.1}));
    EXPECT_FALSE(fails(2, {}));
    EXPECT_FALSE(fails(1.03, {.limit = 0.01}));
    EXPECT_TRUE(fails(1.03, {.noise = 0, .limit = 0.01}));

    std::vector<double> stalled(20, 1);
    stalled[7] = 10;
    EXPECT_FALSE(compared(even_run(20, 1), run_of(stalled), {.limit = 0.1}).fails());
}

TEST(Compare, RepeatsDecideWhatStepsCannot) {
    const auto verdict = [](std::array<double, 3> a, std::array<double, 3> b) {
        std::vector<std::vector<compare::Run>> sides(2);
        for (std::size_t run = 0; run < 3; ++run) {
            sides[0].push_back(even_run(20, a[run]));
            sides[1].push_back(even_run(20, b[run]));
        }
        return compare_sides(sides, {}).differences[0].verdict;
    };
    EXPECT_EQ(verdict({1, 1.4, 0.8}, {1.3, 0.9, 1.5}), Verdict::unclear);
    EXPECT_EQ(verdict({1, 1.001, 0.999}, {0.98, 0.981, 0.979}), Verdict::faster);
}

TEST(Compare, TimeLostToOtherProcessesIsNoiseUnlessTheBindingChanged) {
    const auto on_cpu = [](double step_s, const char* cpus) {
        auto run = even_run(20, step_s);
        auto& rank = run.profile.ranks[0];
        rank.facts["cpus"] = cpus;
        rank.usage.wall_s = 20 * step_s;
        rank.usage.cpu_s = 20;
        rank.usage.involuntary_switches = 10'000;
        return run;
    };
    EXPECT_EQ(compared(on_cpu(1, "0"), on_cpu(2, "0")).differences[0].verdict, Verdict::unclear);
    EXPECT_EQ(compared(on_cpu(1, "0"), on_cpu(2, "1")).differences[0].verdict, Verdict::slower);

    // Two ranks on one CPU lose half of their time in any run, which excuses nothing.
    const auto crowded = [&](double scale) {
        auto run = on_cpu(2 * scale, "0");
        auto& ranks = run.profile.ranks;
        ranks[0].facts["host"] = "h";
        ranks[0].usage.cpu_s = 20 * scale;
        ranks[1] = ranks[0];
        return run;
    };
    EXPECT_EQ(compared(crowded(1), crowded(1.5)).differences[0].verdict, Verdict::slower);
}

}  // namespace
}  // namespace foamscope::analysis::compare
