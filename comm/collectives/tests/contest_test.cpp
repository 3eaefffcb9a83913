#include "comm/collectives/contest.h"

#include <gtest/gtest.h>

#include <vector>

namespace foamscope::collectives {
namespace {

struct Outcome {
    Contest contest;
    std::size_t rounds = 0;
};

// The last times are repeated for as long as it takes.
Outcome held(std::size_t trees, const std::vector<Contest::Times>& rounds) {
    Outcome outcome{Contest(trees)};
    do {
        outcome.contest.add_round(rounds[std::min(outcome.rounds++, rounds.size() - 1)]);
    } while (!outcome.contest.is_over());
    return outcome;
}

TEST(Contest, KeepsNativeWhereThatIsAboutAsFast) {
    const auto [contest, rounds] = held(2, {{95, 120, 100}});
    EXPECT_FALSE(contest.tree_wins());
    EXPECT_EQ(rounds, 3U);
    EXPECT_EQ(contest.median_ns(contest.best_tree()), 95U);
    EXPECT_EQ(contest.median_ns(Contest::native), 100U);
}

TEST(Contest, TakesTheFasterTreeAndIgnoresTheWarmUp) {
    const auto [contest, rounds] = held(2, {{9000, 9000, 1}, {80, 70, 100}});
    EXPECT_TRUE(contest.tree_wins());
    EXPECT_EQ(contest.best_tree(), 1U);
    EXPECT_EQ(rounds, 8U);
}

TEST(Contest, EndsEarlyOnAClearWin) {
    const auto [contest, rounds] = held(1, {{30, 0, 100}});
    EXPECT_TRUE(contest.tree_wins());
    EXPECT_EQ(contest.best_tree(), 0U);
    EXPECT_EQ(rounds, 4U);
}

TEST(Contest, OneDisturbedRoundDecidesNothing) {
    EXPECT_TRUE(held(1, {{}, {5000, 0, 100}, {70, 0, 100}}).contest.tree_wins());
    EXPECT_FALSE(held(1, {{}, {100, 0, 5000}, {100, 0, 100}}).contest.tree_wins());
}

TEST(SizeClass, HoldsItsSizes) {
    for (const std::uint64_t bytes : {1U, 2U, 3U, 8U, 9U, 4096U, 4097U, 0x7FFFFFFFU}) {
        const SizeClass size_class(Call::allreduce, true, bytes);
        EXPECT_LE(size_class.min_bytes(), bytes);
        EXPECT_GE(size_class.max_bytes(), bytes);
        EXPECT_LT(size_class.max_bytes(), 2 * bytes);
        EXPECT_EQ(size_class.call(), Call::allreduce);
        EXPECT_TRUE(size_class.order_matters());
    }
}

}  // namespace
}  // namespace foamscope::collectives
