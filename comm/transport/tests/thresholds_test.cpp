#include "comm/transport/thresholds.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace foamscope::transport {
namespace {

using Sizes = ByEngine<std::uint64_t>;

// MPI's own path takes 100 at the sizes 1, 2, 3 and so on.
Sizes thresholds_with(const std::vector<Sizes>& times) {
    std::vector<Timing> timings;
    timings.reserve(times.size());
    for (const auto& engines : times) {
        timings.push_back({timings.size() + 1, 100, engines});
    }
    return thresholds_from(timings).engines;
}

RC_GTEST_PROP(Thresholds, LieWhereAnEngineBeginsToWin, ()) {
    const auto count = *rc::gen::inRange<std::size_t>(1, 12);
    const auto losses = *rc::gen::inRange<std::size_t>(0, count + 1);
    std::vector<Sizes> times;
    times.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        times.push_back({never, never,
                         *(index < losses ? rc::gen::inRange<std::uint64_t>(95, 1000)
                                          : rc::gen::inRange<std::uint64_t>(0, 95))});
    }
    RC_ASSERT(thresholds_with(times) ==
              (Sizes{never, never, losses == count ? never : losses + 1}));
}

TEST(Thresholds, OneStrayTimingDoesNotDecide) {
    EXPECT_EQ(thresholds_with({{never, never, 80},
                               {never, never, 150},
                               {never, never, 60},
                               {never, never, 50},
                               {never, never, 120}}),
              (Sizes{never, never, 3}));
}

TEST(Thresholds, AnEngineMustBeatTheOneThatItDisplaces) {
    EXPECT_EQ(thresholds_with({{200, 120, 130}, {90, 70, 60}, {45, 55, 50}, {20, 52, 50}}),
              (Sizes{3, never, 2}));
}

TEST(Thresholds, AnEngineMustBeatTwoCopiesWhereThoseBeatMpisDefault) {
    const std::vector<Timing> timings{{1, 100, {never, never, 120}, 110},
                                      {2, 100, {never, never, 70}, 40},
                                      {3, 100, {never, never, 60}, 55},
                                      {4, 100, {never, never, 50}, 80}};
    EXPECT_EQ(thresholds_from(timings).two_copies, 2U);
    EXPECT_EQ(thresholds_from(timings).engines, (Sizes{never, never, 4}));
}

}  // namespace
}  // namespace foamscope::transport
