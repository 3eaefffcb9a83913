// Who was free to help with a copy, in episodes small enough to work out by hand.
#include <gtest/gtest.h>

#include "analysis/trace/matching.h"
#include "analysis/trace/moments.h"
#include "analysis/trace/transfer_sums.h"
#include "analysis/trace/wait_states.h"
#include "analysis/transport_speed.h"

namespace foamscope::analysis::trace {
namespace {

using format::Role;

constexpr std::uint64_t large = 1U << 20U;
const double saved_part = 1 - 1 / transport_speedup(large);

enum class Stage : std::uint8_t { starts, finishes, both };

// Times are whole seconds, and results are sums over the ranks.
class Script {
public:
    explicit Script(const std::vector<std::uint32_t>& hosts) {
        for (std::uint32_t rank = 0; rank < hosts.size(); ++rank) {
            auto& lane = episode_.lanes.emplace_back();
            lane.rank = rank;
            lane.clock = hosts[rank];
            profile.ranks[rank] = {};
        }
    }

    /// The operations that follow are this call's.
    Script& call(std::uint32_t rank, const std::string& name, std::int64_t begin_s,
                 std::int64_t end_s) {
        auto& lane = episode_.lanes[rank_ = rank];
        auto& made = lane.calls.emplace_back();
        made.begin_ns = begin_s * 1'000'000'000;
        made.end_ns = lane.end_ns = end_s * 1'000'000'000;
        made.first_operation = static_cast<std::uint32_t>(lane.operations.size());
        made.name = static_cast<std::uint16_t>(number_in(episode_.names, name));
        return *this;
    }
    Script& to(std::uint32_t peer, Stage stage = Stage::both, std::uint64_t bytes = large) {
        return add(Role::sender, {0, rank_, peer, 0}, stage, bytes);
    }
    Script& from(std::uint32_t peer, Stage stage = Stage::both, std::uint64_t bytes = large) {
        return add(Role::receiver, {0, peer, rank_, 0}, stage, bytes);
    }
    Script& as(Role role, std::uint64_t bytes = large) {
        return add(role, {0, none, static_cast<std::uint32_t>(episode_.lanes.size()), 0},
                   Stage::both, bytes);
    }

    /// The whole run has `times` as much transfer in each call as the episode.
    Waits summed(double times = 1) {
        match_partners(episode_);
        find_waits(episode_);
        Waits waits;
        waits.ranks[0] = {};
        for (const auto& lane : episode_.lanes) {
            for (const auto& made : lane.calls) {
                waits.calls[episode_.names[made.name]].transfer_s +=
                    profile.ranks.contains(lane.rank)
                        ? times * static_cast<double>(made.end_ns - made.begin_ns - made.wait_ns) /
                              1e9
                        : 0;
            }
        }
        TransferSums sums;
        sums.add(episode_, profile, 1);
        sums.extend(waits);
        return waits;
    }

    Profile profile;

private:
    template <typename Item>
    static std::uint32_t number_in(std::vector<Item>& items, const Item& item) {
        if (std::ranges::find(items, item) == items.end()) {
            items.push_back(item);
        }
        return static_cast<std::uint32_t>(std::ranges::find(items, item) - items.begin());
    }

    Script& add(Role role, const Link& link, Stage stage, std::uint64_t bytes) {
        auto& lane = episode_.lanes[rank_];
        lane.operations.push_back({bytes, number_in(episode_.links, link), 0, none, role,
                                   stage != Stage::finishes, stage != Stage::starts});
        ++lane.calls.back().operations;
        return *this;
    }

    Episode episode_;
    std::uint32_t rank_ = 0;
};

// Rank 1 waits for 5 s, and the copy takes 10 s.
Script one_message(std::uint32_t receivers_host, std::uint64_t bytes = large) {
    Script script({0, receivers_host});
    script.call(0, "MPI_Send", 5, 15).to(1, Stage::both, bytes);
    script.call(1, "MPI_Recv", 0, 15).from(0, Stage::both, bytes);
    return script;
}

TEST(Moments, OverlapsCountOnce) {
    const Moments moments({{20, 30}, {0, 10}, {5, 12}, {22, 25}, {40, 35}});
    EXPECT_EQ(moments.length_ns(), 22);
    EXPECT_EQ(moments.length_in({8, 23}), 7);
    EXPECT_EQ(moments.length_in({-5, 0}) + moments.length_in({12, 20}), 0);
    EXPECT_EQ(moments.length_in({23, 8}), 0);
}

TEST(TransportSpeed, IsInterpolatedBetweenMeasuredSizesAndLevelBeyondThem) {
    EXPECT_EQ(transport_speedup(large_message_from - 1), 1);
    EXPECT_GT(transport_speedup(large_message_from), 1);
    EXPECT_DOUBLE_EQ(transport_speedup(2 * large),
                     (transport_speedup(large) + transport_speedup(4 * large)) / 2);
    EXPECT_EQ(transport_speedup(UINT64_MAX), transport_speedup(64 * large));
}

TEST(LocalCopies, ABlockedSenderCanHelpAndWaitingIsNoGain) {
    const auto waits = one_message(0).summed();
    EXPECT_DOUBLE_EQ(waits.transfer_kinds.one_way_s, 20);
    EXPECT_EQ(waits.transfer_kinds.both_busy_s, 0);
    EXPECT_NEAR(waits.transport_gain_s, 10 * saved_part, 1e-6);
    EXPECT_NEAR(one_message(0).summed(7).transport_gain_s, 70 * saved_part, 1e-6);
}

TEST(LocalCopies, SmallMessagesAndThoseBetweenHostsGainNothing) {
    const auto small = one_message(0, large_message_from - 1).summed();
    EXPECT_DOUBLE_EQ(small.transfer_kinds.small_s, 20);
    const auto far = one_message(1).summed();
    EXPECT_DOUBLE_EQ(far.transfer_kinds.between_hosts_s, 20);
    EXPECT_EQ(small.transport_gain_s + far.transport_gain_s, 0);
}

TEST(LocalCopies, OnlyTheSelectedRanksCount) {
    auto script = one_message(0);
    script.profile.ranks.erase(0);
    EXPECT_DOUBLE_EQ(script.summed().transfer_kinds.one_way_s, 10);
}

TEST(LocalCopies, InAnExchangeBothAreBusyWhicheverCallCopies) {
    Script script({0, 0});
    for (const std::uint32_t rank : {0U, 1U}) {
        script.call(rank, "MPI_Irecv", 0, 0).from(1 - rank, Stage::starts);
        script.call(rank, "MPI_Send", 0, 10).to(1 - rank);
        script.call(rank, "MPI_Wait", 10, 10).from(1 - rank, Stage::finishes);
    }
    const auto waits = script.summed();
    EXPECT_DOUBLE_EQ(waits.transfer_kinds.both_busy_s, 20);
    EXPECT_EQ(waits.transport_gain_s, 0);
}

TEST(LocalCopies, ASenderThatComputesHelpsOnlyOnceItIsBack) {
    Script script({0, 0});
    script.call(0, "MPI_Isend", 0, 0).to(1, Stage::starts);
    script.call(0, "MPI_Wait", 8, 10).to(1, Stage::finishes);
    script.call(1, "MPI_Recv", 0, 10).from(0);
    const auto kinds = script.summed().transfer_kinds;
    EXPECT_DOUBLE_EQ(kinds.one_way_s, 0.2 * 12);
    EXPECT_DOUBLE_EQ(kinds.both_busy_s, 0.8 * 12);
}

TEST(LocalCopies, OneSenderIsSharedByItsReceiversButEachSenderHelpsTheirMaster) {
    Script out({0, 0, 0});
    Script in({0, 0, 0});
    out.call(0, "MPI_Call", 0, 10).to(1).to(2);
    in.call(0, "MPI_Call", 0, 10).from(1).from(2);
    for (const std::uint32_t rank : {1U, 2U}) {
        out.call(rank, "MPI_Call", 0, 10).from(0);
        in.call(rank, "MPI_Call", 0, 10).to(0);
    }
    EXPECT_NEAR(out.summed().transport_gain_s, 5 * saved_part, 1e-6);
    EXPECT_NEAR(in.summed().transport_gain_s, 10 * saved_part, 1e-6);
}

TEST(LocalCopies, ACopyOffTheCriticalPathSavesNothing) {
    Script script({0, 0, 0});
    script.call(0, "MPI_Send", 0, 10).to(1).call(0, "MPI_Barrier", 10, 30).as(Role::all_to_all, 0);
    script.call(1, "MPI_Recv", 0, 10)
        .from(0)
        .call(1, "MPI_Barrier", 10, 30)
        .as(Role::all_to_all, 0);
    script.call(2, "MPI_Barrier", 30, 30).as(Role::all_to_all, 0);
    const auto waits = script.summed();
    EXPECT_DOUBLE_EQ(waits.transfer_kinds.one_way_s, 20);
    EXPECT_EQ(waits.transport_gain_s, 0);
}

TransferKinds of_collective(const std::string& name, Role root, Role other,
                            std::uint64_t bytes = large, std::uint32_t host = 0) {
    Script script({0, host});
    script.call(0, name, 0, 10).as(root).call(1, name, 0, 10).as(other, bytes);
    return script.summed().transfer_kinds;
}

TEST(LocalCopies, ACollectiveIsJudgedByItsKind) {
    EXPECT_DOUBLE_EQ(of_collective("MPI_Bcast", Role::source, Role::from_source).one_way_s, 20);
    EXPECT_DOUBLE_EQ(of_collective("MPI_Gatherv", Role::sink, Role::to_sink).one_way_s, 20);
    EXPECT_DOUBLE_EQ(of_collective("MPI_Gatherv", Role::sink, Role::to_sink, 8).small_s, 20);
    EXPECT_DOUBLE_EQ(of_collective("MPI_Reduce", Role::sink, Role::to_sink).both_busy_s, 20);
    EXPECT_DOUBLE_EQ(of_collective("MPI_Alltoall", Role::all_to_all, Role::all_to_all).both_busy_s,
                     20);
    EXPECT_DOUBLE_EQ(
        of_collective("MPI_Bcast", Role::source, Role::from_source, large, 1).between_hosts_s, 20);
}

TEST(LocalCopies, AnAllToAllIsAsLargeAsOneOfItsBlocks) {
    Script script({0, 0});
    for (const std::uint32_t rank : {0U, 1U}) {
        script.call(rank, "MPI_Alltoall", 0, 10).as(Role::all_to_all, large_message_from);
    }
    EXPECT_DOUBLE_EQ(script.summed().transfer_kinds.small_s, 20);
}

}  // namespace
}  // namespace foamscope::analysis::trace
