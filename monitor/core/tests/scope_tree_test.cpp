#include "monitor/core/scope_tree.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <map>

namespace foamscope::monitor {
namespace {

using format::ScopeKind;

Reading at(std::uint64_t ticks, std::uint64_t mpi = 0, std::uint64_t io = 0) {
    return {ticks, {mpi, 0, io}};
}

std::map<std::string, SelfCost> drain(ScopeTree& tree, const Reading& now) {
    std::map<std::string, SelfCost> costs;
    tree.drain(now, [&](std::uint32_t index, const SelfCost& cost) {
        costs[tree.scopes()[index].name] = cost;
    });
    return costs;
}

const std::array<char, 100> tokens{};

TEST(ScopeTree, ChargesMpiAndIoToTheInnermostScope) {
    ScopeTree tree(at(0));
    tree.enter(&tokens[1], ScopeKind::equation, "U", at(10));
    tree.enter(&tokens[2], ScopeKind::linear_solver, "Ux", at(30, 5));
    tree.leave(&tokens[2], at(100, 45, 2));
    tree.leave(&tokens[1], at(101, 45, 2));
    auto costs = drain(tree, at(200, 50, 2));
    EXPECT_EQ(costs["U"].compute_ticks, 16U);
    EXPECT_EQ(costs["U"].mpi_ticks, 5U);
    EXPECT_EQ(costs["Ux"].compute_ticks, 28U);
    EXPECT_EQ(costs["Ux"].mpi_ticks, 40U);
    EXPECT_EQ(costs["Ux"].io_ticks, 2U);
    EXPECT_EQ(costs["run"].compute_ticks, 104U);
}

TEST(ScopeTree, CountsAllOfWritingButItsMpiAsIo) {
    ScopeTree tree(at(0));
    tree.enter(&tokens[1], ScopeKind::write, "write", at(0));
    tree.enter(&tokens[2], ScopeKind::write, "write", at(10));
    tree.leave(&tokens[2], at(20));
    auto costs = drain(tree, at(100, 30, 5));
    EXPECT_EQ(tree.scopes().size(), 2U);
    EXPECT_EQ(costs["write"].io_ticks, 70U);
    EXPECT_EQ(costs["write"].compute_ticks, 0U);
    EXPECT_EQ(drain(tree, at(110, 30, 5))["write"].io_ticks, 10U);
}

TEST(ScopeTree, StaysWithinItsLimits) {
    ScopeTree tree(at(0));
    for (const auto& token : tokens) {
        tree.enter(&token, ScopeKind::other, std::to_string(&token - tokens.data()), at(0));
    }
    EXPECT_EQ(tree.scopes().size(), 1 + format::max_scope_depth);
    tree.leave(tokens.data(), at(0));
    for (int name = 0; name < 5000; ++name) {
        tree.enter(&tokens[1], ScopeKind::cloud, std::to_string(name) + std::string(300, '.'),
                   at(0));
        tree.leave(&tokens[1], at(0));
    }
    EXPECT_EQ(tree.scopes().size(), ScopeTree::max_scopes);
    EXPECT_EQ(tree.scopes().back().name.size(), ScopeTree::max_name_size);
}

using Event = std::tuple<bool, std::uint8_t, std::uint8_t, std::uint8_t>;

RC_GTEST_PROP(ScopeTree, LosesNoTickHoweverScopesAreOpenedAndClosed,
              (const std::vector<Event>& events)) {
    Reading now;
    ScopeTree tree(now);
    for (const auto& [enters, which, compute, mpi] : events) {
        now.ticks += std::uint64_t{compute} + mpi;
        now.totals.mpi_ticks += mpi;
        if (enters) {
            tree.enter(&tokens[which % 5U], static_cast<ScopeKind>(which % 8U), "name", now);
        } else {
            tree.leave(&tokens[which % 5U], now);
        }
    }
    std::uint64_t all = 0;
    std::uint64_t mpi = 0;
    tree.drain(now, [&](std::uint32_t /*index*/, const SelfCost& cost) {
        all += cost.compute_ticks + cost.mpi_ticks + cost.io_ticks;
        mpi += cost.mpi_ticks;
    });
    RC_ASSERT(all == now.ticks);
    RC_ASSERT(mpi == now.totals.mpi_ticks);
}

}  // namespace
}  // namespace foamscope::monitor
