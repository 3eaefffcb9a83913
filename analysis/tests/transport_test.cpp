// The sums of the single-copy transport and the verdict on it, worked out by hand.
#include "analysis/transport.h"

#include <gmock/gmock.h>

#include "analysis/tests/capture.h"
#include "analysis/transport_speed.h"
#include "comm/transport/engine_kind.h"

namespace foamscope::analysis {
namespace {

static_assert(large_message_from == transport::default_min_bytes);

constexpr std::uint32_t cma_engine = 2;

// In step n of three, rank r receives n × (r + 1) messages of 1,000 bytes, and the senders copy
// 40%.
Profile with_engine_counts(const Selection& selection = {}) {
    using format::Metric;
    Capture capture(2, {.selection = selection});
    for (std::uint32_t rank = 0; rank < 2; ++rank) {
        capture.record(rank, 0,
                       {{{Metric::record_kind}, 1}, {{Metric::engine_bytes, cma_engine}, 77}});
        for (std::uint64_t step = 1; step <= 3; ++step) {
            const auto messages = step * (rank + 1);
            capture.record(rank, step,
                           {{{Metric::wall_ns}, second},
                            {{Metric::time_index}, step},
                            {{Metric::engine_messages, cma_engine}, messages},
                            {{Metric::engine_bytes, cma_engine}, 1000 * messages},
                            {{Metric::engine_helped_bytes, cma_engine}, 400 * messages},
                            {{Metric::engine_bytes, 4000}, 5},
                            {{static_cast<Metric>(123), cma_engine}, 5}});
        }
        capture.facts(rank, {{"transport",
                              {{"mode", "auto"},
                               {"measured", "yes"},
                               {"from.cma", std::to_string(500 * (rank + 1))}}}});
    }
    return capture.profile();
}

TEST(TransportUse, SumsLeaveOutStartUpAndWhatALaterVersionAdds) {
    const auto use = transport_use_of(with_engine_counts()).value();
    const auto& [engine, from_bytes, moved] = use.engines.at(cma_engine);
    EXPECT_EQ(engine, "cma");
    EXPECT_EQ(from_bytes, 1000U);
    EXPECT_EQ(moved.messages, 18U);
    EXPECT_EQ(moved.bytes, 18'000U);
    EXPECT_EQ(moved.helped_bytes, 7200U);
    EXPECT_EQ(use.engines[0].from_bytes, std::nullopt);
    EXPECT_EQ(use.settings,
              "--mca btl_foamscope_kmod_map_from -1 --mca btl_foamscope_kmod_copy_from -1 --mca "
              "btl_foamscope_cma_from 1000");
}

TEST(TransportUse, SelectionsApply) {
    const auto cma =
        transport_use_of(with_engine_counts({{2, 3}, {}, {0, 0}}))->engines[cma_engine];
    EXPECT_EQ(cma.moved.bytes, 5000U);
    EXPECT_EQ(cma.from_bytes, 500U);
}

// Two ranks run for 100 s, of which each spends 40 s in 1,000 sends of 1 KiB.
struct Sending {
    Profile profile;
    std::optional<Waits> waits = Waits();

    explicit Sending(const TransferKinds& kinds = {.small_s = 30}, double gain_s = 0) {
        profile.rank_count = 2;
        profile.run["mpi"] = "Open MPI v4.1.4";
        auto& sends = profile.calls["MPI_Send"] = {2000, 2'048'000, 80};
        sends.sizes[11] = 2000;
        sends.sizes[31] = kinds.one_way_s + kinds.both_busy_s > 0 ? 20 : 0;
        waits->calls["MPI_Send"] = {.transfer_s = 80, .has_large = sends.sizes[31] > 0};
        waits->transfer_kinds = kinds;
        waits->transport_gain_s = gain_s;
        for (std::uint32_t number = 0; number < 2; ++number) {
            auto& rank = profile.ranks[number];
            rank.usage.wall_s = 100;
            rank.usage.time = {60, 40, 0};
            rank.facts = {{"host", "node"}, {"cpus", std::to_string(number)}};
            rank.peers[1 - number] = {1000, 1'024'000};
            profile.traced_ranks[number] = {"node", number, {}};
        }
    }

    Sending& with_component(const format::Entries& facts) {
        profile.ranks[1].transport = {facts};
        return *this;
    }

    [[nodiscard]] Transport judged() const {
        return transport_of(profile, overview_of(profile), waits).value();
    }

    void expect(TransportVerdict verdict, std::optional<Obstacle> obstacle,
                const std::string& words) const {
        const auto transport = judged();
        EXPECT_EQ(transport.verdict, verdict) << transport.reason;
        EXPECT_EQ(transport.obstacle, obstacle) << transport.reason;
        EXPECT_THAT(transport.reason, ::testing::HasSubstr(words));
    }
    void expect(Obstacle obstacle, const std::string& words) const {
        expect(TransportVerdict::would_not_help, obstacle, words);
    }
};

Sending paying() { return Sending({.one_way_s = 30}, 12); }

TEST(Transport, ItPaysByTheTimeThatItWouldSave) {
    paying().expect(TransportVerdict::would_help, {}, "an estimated 12.0 s (12% of the run)");
    EXPECT_EQ(paying().judged().gain_s, 12);
    Sending({.one_way_s = 10}, 4).expect(Obstacle::too_little_time, "an estimated 4% of the run");
}

TEST(Transport, TheReasonIsWhereTheTransferTimeGoes) {
    Sending().expect(Obstacle::too_small,
                     "mean of 1.00 KiB. By default it takes those of 64 KiB or more, and");
    Sending({.small_s = 30, .one_way_s = 1}, 0.4).expect(Obstacle::too_small, "which are 1% of");
    Sending({.both_busy_s = 27, .one_way_s = 3}, 1).expect(Obstacle::both_busy, "for 90% of that");
    Sending({.between_hosts_s = 30, .one_way_s = 1}, 0.4)
        .expect(Obstacle::between_hosts, "between hosts take 30.0 s");
    Sending({.small_s = 2, .both_busy_s = 1}).expect(Obstacle::too_little_time, "take 1.00 s");
}

TEST(Transport, ItNeedsTwoRanksOnAHostWithACoreEach) {
    auto apart = paying();
    apart.profile.traced_ranks[1].host = "other";
    apart.expect(Obstacle::between_hosts, "no two ranks");
    Sending far({.between_hosts_s = 30});
    far.expect(Obstacle::too_small, "at a mean of");
    far.profile.ranks[0].peers = far.profile.ranks[1].peers = {};
    far.expect(Obstacle::between_hosts, "large ones within hosts no time");
    auto crowded = paying();
    crowded.profile.ranks[1].facts["cpus"] = "0";
    crowded.expect(Obstacle::shared_cores, "share cores");
    EXPECT_EQ(crowded.judged().gain_s, std::nullopt);
    auto starved = paying();
    starved.profile.ranks[1].usage.cpu_s = 50;
    starved.profile.ranks[1].usage.involuntary_switches = 10'000;
    starved.expect(Obstacle::shared_cores, "other programs");
}

TEST(Transport, OnlyOpenMpi41IsToldToUseIt) {
    auto run = paying();
    for (const auto* mpi : {"MPICH Version: 4.1.2", "Open MPI v5.0.3", "Open MPI v4.10.0"}) {
        run.profile.run["mpi"] = mpi;
        run.expect(Obstacle::unsupported_mpi, mpi);
        EXPECT_EQ(run.judged().gain_s, std::nullopt);
    }
    run.profile.run.erase("mpi");
    run.expect(TransportVerdict::unknown, {}, "does not name its MPI");
}

TEST(Transport, WithoutTracesOnlySmallSizesOrASmallTimeDecide) {
    Sending small;
    small.waits.reset();
    small.profile.calls["MPI_Pack"].sizes[25] = 1;
    small.profile.calls["MPI_Alltoall"].sizes[17] = 1;
    small.expect(Obstacle::too_small, "there are none");

    auto run = paying();
    run.waits.reset();
    run.expect(TransportVerdict::unknown, {}, "at most 40.0 s");
    EXPECT_EQ(run.judged().gain_s, std::nullopt);
    EXPECT_FALSE(run.judged().transfer);
    run.profile.calls["MPI_Send"].time_s = 8;
    run.expect(Obstacle::too_small, "large ones take at most 8.00 s");
    run.profile.calls["MPI_Send"].sizes[11] = 0;
    run.expect(Obstacle::too_little_time, "at most 8.00 s");
    run.profile.calls["MPI_Isend"].sizes[21] = 1;
    run.profile.calls["MPI_Waitall"].time_s = 20;
    run.expect(TransportVerdict::unknown, {}, "at most 28.0 s");
}

TEST(Transport, LargeMessagesThatTheTracesMissedAreBoundedByTheirBytes) {
    Sending run;
    run.profile.calls["MPI_Send"].sizes[20] = 2;
    run.expect(Obstacle::too_small, "large ones take at most 10.5 ms");
    run.profile.calls["MPI_Send"].sizes[31] = 2;
    run.expect(TransportVerdict::unknown, {}, "trace all");
}

TEST(Transport, OtherTracedMessagesDoNotSpeakForACallThatTheTracesMissed) {
    for (auto run : {Sending({.between_hosts_s = 0.001}), Sending({.both_busy_s = 30})}) {
        run.profile.calls["MPI_Bcast"].time_s = 30;
        run.profile.calls["MPI_Bcast"].sizes[31] = 20;
        run.expect(TransportVerdict::unknown, {}, "at most 30.0 s");
        run.waits->calls["MPI_Bcast"] = {.transfer_s = 30, .has_large = true};
        EXPECT_EQ(run.judged().verdict, TransportVerdict::would_not_help);
    }
}

TEST(Transport, AMeanThatFewLargeMessagesRaiseIsNotCalledSmall) {
    Sending run({.small_s = 30, .one_way_s = 1}, 0.4);
    run.profile.ranks[0].peers[1].bytes = 1U << 30U;
    run.expect(Obstacle::too_small, "most messages within hosts are too small. By");
}

TEST(Transport, ASelectionThatOnlySendsIsNoProofThatNothingMoved) {
    auto run = paying().with_component({{"mode", "cma"}, {"from.cma", "65536"}});
    run.profile.ranks.erase(0);
    run.expect(TransportVerdict::unused, {}, "Others may have");
}

TEST(Transport, OnceItIsOnNoGainIsClaimed) {
    auto run = paying().with_component({{"mode", "cma"}, {"from.cma", "65536"}});
    run.expect(TransportVerdict::unused, {}, "no contiguous message");
    run.profile.ranks[1].transport->moved[cma_engine] = {3, 3U << 20U, 1U << 20U};
    run.expect(TransportVerdict::served, {},
               "served 3.00 MiB in 3 messages through cma. The senders copied 33%");
    EXPECT_EQ(run.judged().gain_s, std::nullopt);
    EXPECT_EQ(run.judged().use->settings, "");
}

TEST(Transport, IfItMovedNothingTheReportSaysWhy) {
    Sending()
        .with_component({{"mode", "cma"}, {"from.cma", "65536"}})
        .expect(TransportVerdict::unused, Obstacle::too_small, "too small");
    paying()
        .with_component({{"mode", "auto"}, {"measured", "yes"}})
        .expect(TransportVerdict::unused, Obstacle::no_engine, "no engine faster");
    paying()
        .with_component({{"mode", "native"}, {"shortfall", "CMA is forbidden."}})
        .expect(TransportVerdict::unused, Obstacle::no_engine, "CMA is forbidden.");
    paying().with_component({{"mode", "native"}}).expect(TransportVerdict::would_help, {}, "pay");
}

TEST(Transport, TheChoiceOfTwoCopiesIsToldAndCanBePasted) {
    const auto run = paying().with_component(
        {{"mode", "auto"}, {"measured", "yes"}, {"two_copies_from", "8192"}});
    run.expect(TransportVerdict::unused, Obstacle::no_engine, "two copies, which proved faster");
    EXPECT_THAT(run.judged().use->settings,
                ::testing::EndsWith("_cma_from -1 --mca btl_foamscope_two_copies_from 8192"));
}

TEST(Transport, ASerialRunHasNoVerdict) {
    Sending run;
    run.profile.rank_count = 1;
    EXPECT_FALSE(transport_of(run.profile, overview_of(run.profile), run.waits));
}

}  // namespace
}  // namespace foamscope::analysis
