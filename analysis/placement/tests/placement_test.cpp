// Real captures from the test cluster, some of them altered in memory. In neighbours-apart, the
// mesh is four slabs in the order 0 2 1 3, with ranks 0 and 1 on node0, and 2 and 3 on node1.
#include <gmock/gmock.h>

#include <algorithm>

#include "analysis/load.h"
#include "analysis/placement/saving.h"
#include "analysis/placement/traffic.h"

namespace foamscope::analysis {
namespace {

using mapping::Placement;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Profile stored(const std::string& name = "neighbours-apart") {
    return load_profile(FIXTURES "/" + name + ".fscope", {.topology = true});
}

Profile untraced(Profile profile) {
    profile.trace_blocks.clear();
    return profile;
}

Profile with_cpus(const std::array<const char*, 4>& lists) {
    auto profile = stored();
    for (auto& [number, rank] : profile.ranks) {
        rank.facts["cpus"] = lists.at(number);
    }
    return profile;
}

double weight(const Traffic& traffic, std::uint32_t from, std::uint32_t to) {
    const auto arcs = traffic.graph.arcs(from);
    const auto arc = std::ranges::find(arcs, to, &mapping::Arc::to);
    return arc == arcs.end() ? 0 : arc->weight;
}

std::vector<std::uint32_t> cores_of(const Job& job) {
    std::vector<std::uint32_t> cores;
    cores.reserve(job.present.size());
    for (const auto slot : job.present) {
        cores.push_back(job.machine.slots[slot].core);
    }
    return cores;
}

Saving saving(Profile profile, const Placement& placement) {
    const auto diagnosis = diagnose(std::move(profile));
    return saving_of(diagnosis, job_of(diagnosis.profile), placement);
}

Placement together() { return {0, 2, 1, 3}; }

TEST(Traffic, IsWhatBothEndsSentAndLoadsAreComputeTimes) {
    const auto diagnosis = diagnose(stored());
    const auto& ranks = diagnosis.profile.ranks;
    const auto there = ranks.at(1).peers.at(2);
    const auto back = ranks.at(2).peers.at(1);
    const auto bytes = traffic_of(diagnosis, Weight::bytes);
    EXPECT_EQ(weight(bytes, 2, 1), there.bytes + back.bytes);
    EXPECT_EQ(weight(traffic_of(diagnosis, Weight::messages), 1, 2),
              there.messages + back.messages);
    EXPECT_LT(weight(bytes, 0, 1), weight(bytes, 0, 2) / 100);
    EXPECT_EQ(bytes.graph.loads()[3], ranks.at(3).usage.time.compute_s);
}

TEST(Traffic, ByTimeALikePairWeighsTheSameWithinAHostAndBetweenTwo) {
    const auto traced = traffic_of(diagnose(stored("neighbours-together")), Weight::time);
    const auto guessed =
        traffic_of(diagnose(untraced(stored("neighbours-together"))), Weight::time);
    EXPECT_THAT(traced.basis, HasSubstr("a fit to the traced messages"));
    EXPECT_THAT(guessed.basis, HasSubstr("without traces"));
    for (const auto& traffic : {traced, guessed}) {
        EXPECT_NEAR(weight(traffic, 0, 1) / weight(traffic, 1, 2), 1, 0.02);
    }
}

TEST(Traffic, AMissingRankIsTakenToHaveAnsweredInKind) {
    auto profile = untraced(stored());
    const double whole = weight(traffic_of(diagnose(profile), Weight::bytes), 1, 3);
    profile.ranks.erase(3);
    profile.traced_ranks.erase(3);
    const auto traffic = traffic_of(diagnose(profile), Weight::bytes);
    EXPECT_NEAR(weight(traffic, 1, 3), whole, whole / 100);
    EXPECT_THAT(traffic.basis, HasSubstr("lacks 1 of 4 ranks"));
    EXPECT_THAT([&] { job_of(profile); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("only 3 of 4 ranks")));
}

TEST(Traffic, OfASolverInACoupledJobIsNumberedByItsSubdomains) {
    auto profile = untraced(stored());
    const auto alone = traffic_of(diagnose(profile), Weight::bytes);
    for (auto& [number, rank] : profile.ranks) {
        rank.facts["world_rank"] = std::to_string(number + 2);
        profile.traced_ranks.at(number).world_rank = number + 2;
        for (const auto& [peer, sent] : std::exchange(rank.peers, {{0, {1, 1000}}})) {
            rank.peers[peer + 2] = sent;
        }
    }
    const auto coupled = traffic_of(diagnose(profile), Weight::bytes);
    EXPECT_EQ(coupled.graph, alone.graph);
    EXPECT_THAT(coupled.basis, HasSubstr("other programs"));
    EXPECT_THAT(job_of(profile).world_ranks, ElementsAre(2, 3, 4, 5));
}

TEST(Job, BoundRanksAreOnTheirCores) {
    const auto job = job_of(with_cpus({"1", "0", "0", "1"}));
    EXPECT_THAT(job.machine.hosts, ElementsAre("node0", "node1"));
    EXPECT_THAT(job.present, ElementsAre(1, 0, 2, 3));
    EXPECT_THAT(cores_of(job), ElementsAre(1, 0, 0, 1));
    EXPECT_TRUE(job.is_bound && job.knows_cores);
    EXPECT_THAT(job.notes, IsEmpty());
}

TEST(Job, UnboundRanksTakeTheCoresThatBoundOnesLeave) {
    const auto job = job_of(with_cpus({"0-1", "0", "damaged", "77"}));
    EXPECT_THAT(cores_of(job), ElementsAre(1, 0, 1, 0));
    EXPECT_FALSE(job.is_bound);
    EXPECT_THAT(job.notes, ElementsAre(HasSubstr("not bound")));
}

TEST(Job, RanksThatSharedACoreHaveASlotEach) {
    const auto job = job_of(with_cpus({"1", "1", "0", "1"}));
    EXPECT_THAT(job.present, ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(cores_of(job), ElementsAre(1, 1, 0, 1));
    EXPECT_THAT(job.notes, ElementsAre(HasSubstr("On node0, ranks shared cores")));
}

TEST(Job, CoresAreNumberedWithinTheJobsCgroupButNotWithinOneRanks) {
    auto profile = with_cpus({"1", "1", "0", "1"});
    for (auto& [name, facts] : profile.hosts) {
        const std::string both = "allowed_cpuset=\"0x00000003";
        auto& xml = facts.at("topology_xml");
        xml.at(xml.find(both) + both.size() - 1) = '2';
    }
    EXPECT_THAT(cores_of(job_of(profile)), ElementsAre(0, 0, 0, 1));
}

TEST(Job, NeedsNoTopologyNorEqualHosts) {
    auto profile = stored();
    profile.hosts.at("node0")["topology_xml"] = "<topo";
    profile.hosts.erase("node1");
    profile.ranks.at(0).facts["host"] = "node1";
    const auto job = job_of(profile);
    EXPECT_THAT(job.machine.hosts, ElementsAre("node1", "node0"));
    EXPECT_THAT(job.present, ElementsAre(0, 3, 1, 2));
    EXPECT_FALSE(job.knows_cores);
}

TEST(Job, FollowsItsHostsWhenSwitchesReorderThem) {
    auto profile = stored();
    profile.ranks.at(3).facts["host"] = "node2";
    const auto job =
        job_of(profile, {"file", {"switch"}, {{"node0", {0}}, {"node1", {1}}, {"node2", {0}}}});
    EXPECT_THAT(job.present, ElementsAre(0, 1, 3, 2));
}

TEST(Saving, IsNearWhatTheBetterPlacementSaved) {
    const double measured_s = overview_of(stored()).wall_s.value() -
                              overview_of(stored("neighbours-apart.cured")).wall_s.value();
    EXPECT_NEAR(saving(stored(), together()).time_s, measured_s, measured_s / 3);
    const auto guessed = saving(untraced(stored()), together());
    EXPECT_NEAR(guessed.time_s, measured_s, measured_s / 2);
    EXPECT_THAT(guessed.basis, HasSubstr("no traces"));
}

TEST(Saving, IsNothingForMovesWithinHostsAndALossForAWorsePlacement) {
    EXPECT_EQ(saving(stored(), {1, 0, 3, 2}).time_s, 0);
    EXPECT_LT(saving(stored("neighbours-together"), together()).time_s, 0);
    EXPECT_THAT(saving(stored("pitzDaily"), {1, 0}).basis, HasSubstr("one host"));
}

TEST(Saving, DoesNotGrowWithTheBytes) {
    auto profile = stored("fast-links");
    const auto before = saving(profile, together());
    for (auto& [number, rank] : profile.ranks) {
        for (auto& [peer, sent] : rank.peers) {
            sent = {sent.messages * 1024, sent.bytes * 1024};
        }
    }
    EXPECT_EQ(saving(profile, together()).time_s, before.time_s);
    EXPECT_LT(before.time_s, overview_of(profile).wall_s.value() / 20);
}

TEST(PoorPlacement, ACapturesPathStaysOneWordOfTheCommand) {
    for (const auto& [path, word] :
         std::map<std::string, std::string>{{"a/b-1.fscope", "a/b-1.fscope"},
                                            {"my $case", "'my $case'"},
                                            {"-x", "./-x"},
                                            {"a'; b", "CAPTURE"},
                                            {"a\nb", "CAPTURE"}}) {
        auto profile = stored();
        profile.path = path;
        const auto found = diagnose(profile).findings.found;
        const auto finding = std::ranges::find(found, "poor-placement", &Finding::id);
        ASSERT_NE(finding, found.end());
        EXPECT_EQ(finding->change.text, "foamscope map " + word);
        EXPECT_THAT(finding->advice, Not(HasSubstr("--map-by")));
    }
}

}  // namespace
}  // namespace foamscope::analysis
