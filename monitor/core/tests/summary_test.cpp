#include "monitor/core/summary.h"

#include <gtest/gtest.h>

#include <array>
#include <cfenv>

namespace foamscope::monitor {
namespace {

TEST(Summary, GivesTheSharesAndPopsMetrics) {
    constexpr std::uint64_t s = 1'000'000'000;
    const std::array ranks{RankSums{3, 10 * s, 2 * s, 1 * s}, RankSums{3, 10 * s, 6 * s, 0}};
    EXPECT_EQ(summarise(ranks, "fourth", "fifth"),
              "foamScope: 3 steps on 2 ranks took 10.00 s\n"
              "foamScope: compute 55.0%, communication 40.0%, I/O 5.0%\n"
              "foamScope: parallel efficiency 60.0% = load balance 75.0% x communication "
              "efficiency 80.0%\n"
              "foamScope: fourth\n"
              "foamScope: fifth\n");
}

TEST(Summary, OfNothingTrapsNothingAndLeavesTheTrapsOn) {
    constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    feenableexcept(traps);
    const auto text = summarise(std::array{RankSums{}}, Ledger().costliest_equation({}), "");
    EXPECT_EQ(fedisableexcept(traps), traps);
    EXPECT_EQ(text.find("nan"), std::string::npos);
}

}  // namespace
}  // namespace foamscope::monitor
