// The verdict on tree collectives, on runs small enough to work out by hand.
#include "analysis/backends.h"

#include <gmock/gmock.h>

#include "analysis/tests/capture.h"

namespace foamscope::analysis {
namespace {

// Four ranks run for 100 s, of which each spends 40 s in 1,000 all-reduces.
struct Reducing {
    Profile profile;
    std::optional<Waits> waits = Waits();

    explicit Reducing(std::uint32_t hosts, double transfer_s = 30) {
        profile.rank_count = 4;
        profile.calls["MPI_Allreduce"] = {4000, 32000, 160};
        waits->calls["MPI_Allreduce"].transfer_s = 4 * transfer_s;
        for (std::uint32_t rank = 0; rank < 4; ++rank) {
            profile.ranks[rank].usage.wall_s = 100;
            profile.traced_ranks[rank].host = "node" + std::to_string(rank % hosts);
            waits->ranks[rank] = {};
        }
    }

    // Native MPI takes 40 ms, and the timing 0.5 s.
    void add_trial(bool order_matters, int tree_ms, int native_calls, int tree_calls) {
        profile.sections.insert({"collective_trial",
                                 {{"call", "MPI_Allreduce"},
                                  {"order_matters", order_matters ? "yes" : "no"},
                                  {"tree_is_faster", tree_ms < 40 ? "yes" : "no"},
                                  {"native_ns", "40000000"},
                                  {"tree_ns", std::to_string(tree_ms) + "000000"},
                                  {"cost_ns", "500000000"},
                                  {"native_calls", std::to_string(native_calls)},
                                  {"tree_calls", std::to_string(tree_calls)}}});
    }

    [[nodiscard]] Backends judged() const {
        return backends_of(profile, overview_of(profile), waits).value();
    }
};

TEST(Backends, TreesWouldHelpOnlyWithTransferBetweenHosts) {
    EXPECT_EQ(Reducing(2).judged().verdict, TreeVerdict::would_help);
    EXPECT_EQ(Reducing(2).judged().transfer_s, 30);
    EXPECT_THAT(Reducing(2).judged().reason, ::testing::HasSubstr("30% of the run"));
    EXPECT_THAT(Reducing(4).judged().reason, ::testing::HasSubstr("`topology` file"));
    EXPECT_EQ(Reducing(1).judged().verdict, TreeVerdict::would_not_help);
    EXPECT_EQ(Reducing(2, 2).judged().verdict, TreeVerdict::would_not_help) << "it is waiting";
}

TEST(Backends, WithoutTracesOnlyASmallTimeDecides) {
    Reducing run(2);
    run.waits.reset();
    EXPECT_EQ(run.judged().verdict, TreeVerdict::unknown);
    EXPECT_EQ(run.judged().transfer_s, std::nullopt);
    run.profile.calls["MPI_Allreduce"].time_s = 8;
    EXPECT_EQ(run.judged().verdict, TreeVerdict::would_not_help);
}

TEST(Backends, WithoutTimingsNoGainIsClaimed) {
    Reducing run(2);
    run.profile.calls["MPI_Allreduce"].served[3] = {3000, 100};
    const auto judged = run.judged();
    EXPECT_EQ(judged.verdict, TreeVerdict::served);
    EXPECT_EQ(judged.saved_s, std::nullopt);
    ASSERT_EQ(judged.served.size(), 2U);
    EXPECT_EQ(judged.served[1].backend, "native");
    EXPECT_EQ(judged.served[1].sums.calls, 1000U);
    EXPECT_EQ(judged.served[1].sums.time_s, 60);
}

TEST(Backends, TheLatestTimingsTellWhatWasSavedAndMissed) {
    Reducing run(2);
    run.add_trial(false, 50, 100, 0);
    EXPECT_EQ(run.judged().verdict, TreeVerdict::did_not_help);
    run.add_trial(true, 30, 600, 0);
    EXPECT_EQ(run.judged().verdict, TreeVerdict::would_help);
    run.add_trial(false, 20, 100, 300);
    EXPECT_EQ(run.judged().verdict, TreeVerdict::helped);
    EXPECT_NEAR(run.judged().saved_s.value(), 300 * 0.02 - 2 * 0.5, 1e-9);
    EXPECT_NEAR(run.judged().missed_s.value(), 600 * 0.01, 1e-9);
}

TEST(Backends, ALaterVersionsBackendIsSkipped) {
    using format::Metric;
    Capture capture(2);
    capture.record(0, 0,
                   {{{Metric::wall_ns}, second},
                    {{Metric::call_count}, 9},
                    {{Metric::call_served, 0, 2}, 5},
                    {{Metric::call_served, 0, 4000}, 4},
                    {{Metric::call_served_ns, 0, 2}, second / 2}},
                   {{{}}, {}, {"MPI_Bcast"}});
    const auto served = capture.profile().calls.at("MPI_Bcast").served;
    EXPECT_EQ(served[2].calls, 5U);
    EXPECT_EQ(served[2].time_s, 0.5);
    EXPECT_EQ(served[0].calls + served[1].calls + served[3].calls, 0U);
}

}  // namespace
}  // namespace foamscope::analysis
