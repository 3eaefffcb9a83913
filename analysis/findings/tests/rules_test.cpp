// What no stored capture has as it is: each test alters a real one in memory.
#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "analysis/diagnosis.h"
#include "analysis/load.h"

namespace foamscope::analysis {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Profile stored(const std::string& name) { return load_profile(FIXTURES "/" + name + ".fscope"); }

Profile untraced(const std::string& name) {
    auto profile = stored(name);
    profile.trace_blocks.clear();
    return profile;
}

// Empty if the rule is silent.
Finding finding_of(const std::string& id, Profile profile) {
    const auto found = diagnose(std::move(profile)).findings.found;
    const auto match = std::ranges::find(found, id, &Finding::id);
    return match == found.end() ? Finding{} : *match;
}

format::Entries& solver_entry(Profile& profile, const std::string& fields) {
    return *std::ranges::find(profile.solvers, fields,
                              [](const format::Entries& entry) { return entry.at("fields"); });
}

void put_on_two_hosts(Profile& profile) {
    profile.ranks.at(1).facts["host"] = "other";
    profile.hosts["other"] = profile.hosts.begin()->second;
}

TEST(Rules, TheFlagsAreThoseOfTheMpiThatRan) {
    for (const auto& [mpi, command] : std::map<std::string, std::string>{
             {"MPICH Version: 4.3.0", "mpirun -n 2 -bind-to core simpleFoam -parallel"},
             {"Intel(R) MPI Library 2021.9", "-genv I_MPI_PIN_DOMAIN core simpleFoam"},
             {"MPI VERSION : CRAY MPICH version 8.1", "srun -n 2 --cpu-bind=cores simpleFoam"}}) {
        auto profile = stored("unbound");
        profile.run["mpi"] = mpi;
        EXPECT_THAT(finding_of("unbound-ranks", profile).change.text, HasSubstr(command));
    }
}

TEST(Rules, RanksBoundToSocketsOrToTwoThreadsOfACoreAreBound) {
    for (const auto& cpus : {std::array{"0-7", "8-15"}, std::array{"0,8", "1,9"}}) {
        auto profile = stored("unbound");
        profile.hosts.begin()->second = {{"cores", "8"}, {"threads", "16"}};
        profile.ranks.at(0).facts["cpus"] = cpus[0];
        profile.ranks.at(1).facts["cpus"] = cpus[1];
        EXPECT_THAT(finding_of("unbound-ranks", profile).id, IsEmpty());
    }
}

TEST(Rules, ADamagedListOfCpusSaysNothing) {
    for (const auto* cpus : {"", "0-", "3-1", "0,,1", "x", "99999999999"}) {
        auto profile = stored("two-ranks-on-one-core.cured");
        profile.ranks.at(0).facts["cpus"] = profile.ranks.at(1).facts["cpus"] = cpus;
        EXPECT_THAT(finding_of("oversubscribed", profile).id, IsEmpty()) << cpus;
        EXPECT_THAT(finding_of("unbound-ranks", profile).id, IsEmpty()) << cpus;
    }
}

TEST(Rules, TheLastMatchingPatternIsTheOneToChange) {
    auto profile = stored("unpreconditioned");
    auto& pressure = solver_entry(profile, "p");
    pressure["fields"] = "p.*";
    profile.solvers.push_back(pressure);
    profile.solvers.back()["fields"] = "(p|Phi)";
    profile.solvers.back()["set.relTol"] = "0.02";
    const auto text = finding_of("linear-solver-cost", profile).change.text;
    EXPECT_THAT(text, HasSubstr("\"(p|Phi)\""));
    EXPECT_THAT(text, HasSubstr("relTol 0.02;"));
}

TEST(Rules, APatternThatWouldTakeForeverIsPassedOver) {
    auto profile = stored("unpreconditioned");
    solver_entry(profile, "p")["fields"] = "p" + std::string(60, '+');
    EXPECT_THAT(finding_of("linear-solver-cost", profile).change.text,
                HasSubstr("{ p { solver GAMG;"));
}

TEST(Rules, NamesFromACaptureCannotBecomeCommandsOrDirectives) {
    auto launched = stored("unbound");
    launched.run["program"] = "a; $(b) `c`\nd";
    EXPECT_THAT(finding_of("unbound-ranks", launched).change.text,
                HasSubstr(" a____b___c__d -parallel"));

    auto watched = stored("streamlines-each-step");
    for (auto& sums : watched.scopes) {
        if (sums.scope.name == "streamlines") {
            sums.scope.name = "x{} #include \"y\"";
        }
    }
    EXPECT_THAT(finding_of("function-object-cost", watched).change.text,
                HasSubstr(" x____include__y_\n"));
}

TEST(Rules, AnObjectThatSolvesAnEquationIsNotToldToSkipSteps) {
    auto profile = stored("streamlines-each-step");
    for (auto& [name, facts] : profile.sections) {
        if (fact(facts, "name") == "streamlines") {
            facts["type"] = "scalarTransport";
        }
    }
    EXPECT_THAT(finding_of("function-object-cost", profile).id, IsEmpty());
}

TEST(Rules, ALimitThatIsMeantIsNoFault) {
    auto profile = stored("low-iteration-limit");
    solver_entry(profile, "p")["set.minIter"] = "1";
    EXPECT_THAT(finding_of("max-iterations-hit", profile).id, IsEmpty());
}

TEST(Rules, TheNetworkRulesNeedNoTraces) {
    EXPECT_EQ(finding_of("reduction-latency", untraced("tcp-within-host")).details["cause"],
              "transport");
    // Reductions queue behind the large messages, so either rule may speak, with the same flags.
    const auto narrow = diagnose(untraced("narrow-link")).findings.found;
    ASSERT_EQ(narrow.size(), 1U);
    EXPECT_THAT(narrow[0].change.text, HasSubstr("--mca btl self,vader"));
    EXPECT_EQ(finding_of("halo-volume", untraced("scattered-parts")).details["cause"],
              "decomposition");
    EXPECT_THAT(diagnose(untraced("pitzDaily")).findings.verdict, HasSubstr("nothing worth"));
}

TEST(Rules, ManyQuickReductionsAreLaidAtTheSolversDoor) {
    auto profile = untraced("tcp-within-host");
    profile.calls.at("MPI_Allreduce").calls *= 100;
    for (auto& [number, rank] : profile.ranks) {
        rank.usage.cells = 100'000;
        std::ranges::for_each(rank.grid, [](GridCell& cell) { cell.cells = 100'000; });
    }
    const auto finding = finding_of("reduction-latency", profile);
    EXPECT_THAT(finding.change.text, HasSubstr("solver FPCG;"));
    EXPECT_THAT(finding.change.text, HasSubstr("pFinal"));
}

TEST(Rules, ACoarsestLevelThatMostlyCommunicatesIsGathered) {
    auto profile = untraced("tcp-within-host");
    profile.calls.at("MPI_Allreduce").calls *= 100;
    const auto solver = std::ranges::find_if(profile.scopes, [](const ScopeSums& sums) {
        return sums.scope.kind == format::ScopeKind::linear_solver && sums.scope.name == "p";
    });
    ScopeSums coarsest{{static_cast<std::uint32_t>(solver - profile.scopes.begin()),
                        format::ScopeKind::coarsest_level, "coarsest level"},
                       {.mpi_s = std::exchange(solver->self.mpi_s, 0)}};
    profile.scopes.push_back(coarsest);
    for (auto& [number, rank] : profile.ranks) {
        auto equation = rank.equations.extract({"", "p", "DICPCG"});
        equation.key().solver = "GAMG";
        rank.equations.insert(std::move(equation));
    }
    solver_entry(profile, "p")["set.solver"] = "GAMG";
    EXPECT_THAT(finding_of("gamg-coarsest-level", profile).change.text,
                HasSubstr("processorAgglomerator masterCoarsest;"));
    EXPECT_THAT(finding_of("too-few-cells-per-rank", profile).id, IsEmpty());
}

TEST(Rules, ASlowLinkBetweenHostsIsNotMendedBySharedMemory) {
    auto profile = stored("narrow-link");
    put_on_two_hosts(profile);
    const auto text = finding_of("halo-volume", profile).change.text;
    EXPECT_THAT(text, HasSubstr("--mca pml ucx"));
    EXPECT_THAT(text, Not(HasSubstr("vader")));
}

// Ranks 0 and 2 are on one host and 1 and 3 on the other, while 0 talks to 1, and 2 to 3.
TEST(Rules, NeighboursDealtOutInTurnAreBroughtTogether) {
    auto profile = untraced("narrow-link");
    put_on_two_hosts(profile);
    for (const std::uint32_t number : {2U, 3U}) {
        auto& rank = profile.ranks[number] = profile.ranks.at(number - 2);
        rank.peers = {{5 - number, rank.peers.begin()->second}};
        rank.facts["cpus"] = std::to_string(number);
    }
    profile.rank_count = 4;
    for (auto& [name, sums] : profile.calls) {
        sums.time_s *= 2;
        sums.calls *= 2;
    }
    auto finding = finding_of("poor-placement", profile);
    EXPECT_EQ(finding.details["cause"], "launcher");
    EXPECT_THAT(finding.advice, HasSubstr("mpirun -n 4 --map-by core"));
    // The link is slow too, but the time of the exchanges can be saved only once.
    const double both_s = finding.gain_s + finding_of("halo-volume", profile).gain_s;
    EXPECT_LT(both_s, profile.ranks.at(0).usage.time.mpi_s);
}

TEST(Rules, TheTransportIsAdvisedOnlyWhereItCanBeSwitchedOn) {
    const auto advice = [](auto alter) {
        auto profile = stored("blocks-by-turns");
        alter(profile);
        return finding_of("large-local-messages", profile).change.text;
    };
    EXPECT_EQ(advice([](Profile& profile) { profile.run.erase("monitor"); }),
              "mpirun -n 2 foamscope run --transport auto -- large_blocks -parallel");
    EXPECT_EQ(advice([](Profile& profile) { profile.run["mpi"] = "MPICH Version: 4.3.0"; }), "");
    EXPECT_EQ(advice([](Profile& profile) { profile.trace_blocks.clear(); }), "");
    EXPECT_EQ(advice([](Profile& profile) {
                  profile.ranks[0].transport.emplace().facts["mode"] = "cma";
              }),
              "");
    EXPECT_EQ(advice([](Profile& profile) { profile.ranks[1].facts = profile.ranks[0].facts; }),
              "");
}

TEST(Rules, OnSeveralHostsTheTransportIsOnlyATentativeGain) {
    auto profile = stored("blocks-by-turns");
    profile.rank_count = 3;
    profile.ranks[2] = profile.ranks.at(1);
    profile.ranks[2].facts["host"] = "other";
    auto diagnosis = diagnose(stored("blocks-by-turns"));
    diagnosis.profile = profile;
    const auto found = find_all(diagnosis).found;
    const auto finding = std::ranges::find(found, "large-local-messages", &Finding::id);
    ASSERT_NE(finding, found.end());
    EXPECT_TRUE(finding->details.contains("tentative"));
    EXPECT_THAT(finding->evidence, HasSubstr("UCX"));
}

TEST(Rules, SolvesThatStallAtTheDefaultLimitPointToTheMesh) {
    auto profile = stored("pitzDaily-serial");
    for (auto& [equation, solves] : profile.ranks.at(0).equations) {
        if (equation.field == "p") {
            solves.limit_hits = solves.solves;
            solves.iterations = 1000 * solves.solves;
        }
    }
    EXPECT_THAT(finding_of("max-iterations-hit", profile).change.text, HasSubstr("checkMesh"));
}

TEST(Rules, WithoutSamplesUnevenChemistryIsStillSeen) {
    auto profile = stored("uneven-chemistry");
    profile.hotspots = {};
    auto finding = finding_of("load-imbalance", profile);
    EXPECT_EQ(finding.details["cause"], "other");
    EXPECT_EQ(finding.ranks, std::vector{1U});
}

TEST(Rules, ImbalanceThatChangesSidesIsSeenThoughTheTotalsAreEven) {
    auto profile = untraced("uneven-cells");
    const auto steady = finding_of("load-imbalance", profile);
    auto& first = profile.ranks.at(0);
    auto& second = profile.ranks.at(1);
    const auto half = static_cast<std::ptrdiff_t>(first.grid.size() / 2);
    std::swap_ranges(first.grid.begin(), first.grid.begin() + half, second.grid.begin());
    auto mean = first.usage.time;
    mean += second.usage.time;
    first.usage.time = second.usage.time = mean / 2;
    second.scopes = first.scopes;
    auto moving = finding_of("load-imbalance", profile);
    EXPECT_EQ(moving.details["trend"], "moving");
    EXPECT_NEAR(moving.gain_s, steady.gain_s, steady.gain_s / 4);
}

TEST(Rules, AProgramWithoutStepsIsJudgedByItsTotals) {
    Profile profile;
    profile.complete = true;
    profile.rank_count = 3;
    profile.run = {{"monitor", "preload"}, {"program", "app"}};
    for (const auto& [number, compute_s] : {std::pair{0U, 40.0}, {1U, 100.0}, {2U, 40.0}}) {
        profile.ranks[number].usage.wall_s = 100;
        profile.ranks[number].usage.time = {compute_s, 100 - compute_s, 0};
    }
    const auto findings = diagnose(profile).findings;
    ASSERT_EQ(findings.found.size(), 1U);
    EXPECT_EQ(findings.found[0].id, "load-imbalance");
    EXPECT_EQ(findings.found[0].ranks, std::vector{1U});
    EXPECT_DOUBLE_EQ(findings.gain_s, 40);
}

TEST(Rules, AnEmptyProfileGetsNoPraise) {
    EXPECT_THAT(diagnose({}).findings.verdict, HasSubstr("Too little"));
}

}  // namespace
}  // namespace foamscope::analysis
