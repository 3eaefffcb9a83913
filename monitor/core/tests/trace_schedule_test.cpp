#include "monitor/core/trace_schedule.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <vector>

namespace foamscope::monitor {
namespace {

constexpr std::uint64_t budget = 4U << 20U;
constexpr std::uint64_t second = 1'000'000'000;

struct Outcome {
    std::vector<std::uint64_t> traced;
    std::uint64_t bytes = 0;
};

Outcome simulate(std::uint64_t steps, std::uint64_t planned, std::uint64_t events,
                 std::uint64_t step_ns = 10 * second) {
    TraceSchedule schedule(budget);
    Outcome outcome;
    for (std::uint64_t step = 0; step < steps; ++step) {
        const auto bytes = std::min(schedule.allowance(step, planned - step), 7 * events);
        if (bytes > 0) {
            outcome.traced.push_back(step);
            outcome.bytes += bytes;
        }
        schedule.passed({step_ns, events, bytes / 7, bytes});
    }
    return outcome;
}

RC_GTEST_PROP(TraceSchedule, KeepsTheBudgetAndTracesTheStartAndBothHalves, ()) {
    const auto sized = [](std::uint64_t least, std::uint64_t most) {
        return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most));
    };
    const auto steps = sized(20, 5000);
    const auto [traced, bytes] = simulate(steps, steps, sized(1, 45'000));
    RC_ASSERT(bytes <= budget);
    RC_ASSERT(std::vector(traced.begin(), traced.begin() + 3) ==
              std::vector<std::uint64_t>({0, 1, 2}));
    RC_ASSERT(traced[3] < steps / 2);
    RC_ASSERT(traced.back() >= steps / 2);
}

TEST(TraceSchedule, DoesNotSaveUpForAnEndTimeThatIsNeverReached) {
    const auto outcome = simulate(2000, 1'000'000'000, 2000);
    EXPECT_GT(outcome.bytes, budget / 4);
    EXPECT_GT(outcome.traced.back(), 1800U);
}

TEST(TraceSchedule, ARankWithLessToTraceSharesNearlyAllStepsOfTheBusiest) {
    const auto busy = simulate(3000, 3000, 9000).traced;
    const auto idle = simulate(3000, 3000, 8000).traced;
    std::vector<std::uint64_t> shared;
    std::ranges::set_intersection(busy, idle, std::back_inserter(shared));
    EXPECT_GT(busy.size(), 40U);
    EXPECT_GE(shared.size(), busy.size() * 9 / 10);
}

TEST(TraceSchedule, SpendsLittleOnAShortRun) {
    const auto outcome = simulate(1000, 1000, 1000, second / 500);
    EXPECT_NEAR(static_cast<double>(outcome.bytes), 2.0 * TraceSchedule::max_bytes_per_s, 40'000);
}

}  // namespace
}  // namespace foamscope::monitor
