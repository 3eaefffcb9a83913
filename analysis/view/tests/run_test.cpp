// A Run against the reports of the same steps, and on captures that are odd or damaged.
#include "analysis/view/run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "analysis/diagnosis.h"
#include "analysis/load.h"
#include "analysis/scopes.h"
#include "analysis/tests/generator/generator.h"
#include "format/location.h"
#include "format/records_builder.h"
#include "format/tests/support.h"

namespace foamscope::analysis::view {
namespace {

using format::Metric;
using ::testing::Contains;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::Not;
using ::testing::Pointwise;

template <typename Values = Reals>
Values column(const Table& table, const std::string& name) {
    const auto found = std::ranges::find(table, name, &Column::name);
    return found == table.end() ? throw std::out_of_range(name) : std::get<Values>(found->values);
}

double sum(const Reals& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

class GeneratedRun : public ::testing::Test {
protected:
    GeneratedRun() {
        options.ranks = 8;
        options.ranks_per_host = 4;
        options.steps = 70;
        options.write_interval = 20;
        options.slow_rank = 5;
        options.refinement = 0.3;
    }

    const std::filesystem::path& generated() {
        generator::generate_capture(options, directory.path());
        return directory.path();
    }

    /// Compares with a profile of these steps alone.
    void expect_steps(const view::Run& run, Moment moment, std::int64_t first, std::int64_t last) {
        const auto profile = load_profile(directory.path(), {.selection = {{first, last}, {}, {}}});
        const auto ranks = run.ranks(moment);
        for (const auto& [number, rank] : profile.ranks) {
            EXPECT_NEAR(column(ranks, "compute_s")[number], rank.usage.time.compute_s, 1e-12);
            EXPECT_NEAR(column(ranks, "mpi_s")[number], rank.usage.time.mpi_s, 1e-12);
            EXPECT_NEAR(column(ranks, "io_s")[number], rank.usage.time.io_s, 1e-12);
            EXPECT_EQ(column(ranks, "cells")[number], rank.usage.cells);
            EXPECT_EQ(column(ranks, "resident_bytes")[number], rank.usage.resident_bytes);
        }
        const auto scopes = run.scopes(moment);
        const auto paths = column<Texts>(scopes, "path");
        for (const auto& row : scope_tree_of(profile)) {
            const auto at = static_cast<std::size_t>(
                std::ranges::find(paths, path_of(profile, row.scope)) - paths.begin());
            EXPECT_NEAR(column(scopes, "time_s").at(at), row.time.total_s(), 1e-12);
            EXPECT_NEAR(column(scopes, "mpi_calls").at(at), row.mpi_calls, 1e-9);
        }
        const auto equations = run.equations(moment);
        const auto solves = equations_of(profile).at(0).solves;
        const auto& lowest = profile.ranks.at(0).equations.at({"", "p", "GAMG"});
        EXPECT_EQ(column(equations, "iterations")[0], solves.iterations);
        EXPECT_EQ(column(equations, "initial_residual")[0], solves.initial_residual);
        EXPECT_EQ(column(equations, "final_residual")[0], solves.final_residual);
        EXPECT_NEAR(column(equations, "mpi_s")[0],
                    (moment.span == Span::step ? lowest : solves).mpi_s, 1e-12);
    }

    generator::Options options;
    testing::TemporaryDirectory directory;
};

TEST_F(GeneratedRun, HasTheFiguresOfAReportOfTheSameSteps) {
    const view::Run run(generated());
    ASSERT_EQ(run.times().size(), 70U);
    for (const std::int64_t step : {1, 20, 32, 33, 65, 69}) {
        SCOPED_TRACE(step);
        const auto index = run.step_at(static_cast<double>(step));
        expect_steps(run, {Span::step, index}, step, step);
        expect_steps(run, {Span::cumulative, index}, 1, step);
    }
    const auto report = diagnose(load_profile(directory.path()));
    for (const auto moment :
         {Moment(), Moment{Span::cumulative, 69}, Moment{Span::cumulative, 999}}) {
        const auto ranks = run.ranks(moment);
        for (const auto& [number, rank] : report.profile.ranks) {
            EXPECT_EQ(column(ranks, "compute_s")[number], rank.usage.time.compute_s);
            EXPECT_EQ(column(ranks, "caused_s")[number],
                      report.waits.value().ranks.at(number).caused_s);
        }
    }
}

TEST_F(GeneratedRun, MergesNeighboursBeyondItsLimitAndSaysSo) {
    const view::Run run(generated(), {}, {}, {.rank_steps = 100});
    EXPECT_THAT(run.times(), ElementsAre(8, 16, 24, 32, 40, 48, 56, 64, 70));
    EXPECT_EQ(run.step_at(9), 1U);
    expect_steps(run, {Span::step, 2}, 17, 24);
    expect_steps(run, {Span::step, 8}, 65, 70);
    expect_steps(run, {Span::cumulative, 3}, 1, 32);
    EXPECT_NEAR(column(run.steps(), "mpi_s")[2],
                sum(column(run.ranks({Span::step, 2}), "mpi_s")) / 8, 1e-12);
    EXPECT_THAT(run.notes({}), Contains(HasSubstr("up to 8 are merged")));
}

TEST_F(GeneratedRun, WaitsOfTheStepsAddUpAndAreNearTheTracedOnes) {
    options.trace_interval = 1;
    options.steps = 12;
    options.write_interval = 5;
    options.refinement = 1.5;  // Ranks 6 and 7 overtake the slow one.
    const view::Run run(generated());
    for (const char* name : {"wait_s", "caused_s"}) {
        Reals total(8);
        for (std::size_t step = 0; step < 12; ++step) {
            const auto values = column(run.ranks({Span::step, step}), name);
            std::ranges::transform(total, values, total.begin(), std::plus());
        }
        const auto whole = column(run.ranks({}), name);
        EXPECT_THAT(total, Pointwise(DoubleNear(1e-3 * sum(whole)), whole));
    }
    for (const std::int64_t step : {2, 11}) {
        const view::Run exact(directory.path(), {{step, step}, {}, {}}, {});
        const auto ranks = run.ranks({Span::step, run.step_at(static_cast<double>(step))});
        const auto waits = column(exact.ranks({}), "wait_s");
        EXPECT_THAT(column(ranks, "wait_s"), Pointwise(DoubleNear(0.01 * sum(waits)), waits));
        EXPECT_THAT(column(ranks, "caused_s"),
                    Pointwise(DoubleNear(0.2 * sum(waits)), column(exact.ranks({}), "caused_s")));
    }
    EXPECT_THAT(run.notes({Span::step, 0}), Contains(HasSubstr("is estimated")));
    EXPECT_THAT(run.notes({}), Not(Contains(HasSubstr("stimated"))));
}

TEST_F(GeneratedRun, LinksHoldAllMessagesAndWaitsBetweenTheSubdomains) {
    const view::Run run(generated());
    const auto& [centres, is_on_the_mesh, links] = run.graph();
    EXPECT_TRUE(is_on_the_mesh);
    EXPECT_EQ(centres.at(6), (Point{0.5, 1.5, 1.5}));
    EXPECT_EQ(run.regions().at("").at(6).value().bounds.max, (Point{1, 2, 2}));
    const auto a = column<Integers>(links, "rank_a");
    const auto b = column<Integers>(links, "rank_b");
    double for_the_slow_s = 0;
    for (std::size_t row = 0; row < a.size(); ++row) {
        const bool are_neighbours = std::has_single_bit(static_cast<unsigned>(a[row] ^ b[row]));
        EXPECT_EQ(column(links, "bytes")[row] > 0, are_neighbours);
        EXPECT_EQ(column<Integers>(links, "between_hosts")[row], a[row] < 4 && b[row] >= 4);
        for_the_slow_s += b[row] == 5 ? column(links, "a_waits_s")[row] : 0;
        for_the_slow_s += a[row] == 5 ? column(links, "b_waits_s")[row] : 0;
    }
    EXPECT_EQ(sum(column(links, "bytes")), run.diagnosis().profile.calls.at("MPI_Isend").bytes);
    EXPECT_NEAR(for_the_slow_s / column(run.ranks({}), "caused_s")[5], 1, 1e-3);
    EXPECT_NEAR(sum(column(links, "wait_s")) / sum(column(run.ranks({}), "wait_s")), 1, 1e-3);
}

TEST_F(GeneratedRun, LostRanksKeepTheirRowsAndHaveNoFigures) {
    std::filesystem::remove(generated() / "node001.fscope");
    const view::Run run(directory.path());
    for (const auto span : {Span::whole_run, Span::step, Span::cumulative}) {
        const auto compute = column(run.ranks({span, 3}), "compute_s");
        EXPECT_GT(compute.at(3), 0);
        EXPECT_THAT(compute.at(4), IsNan());
    }
    EXPECT_THAT(run.hosts(), ElementsAre("node000", "unknown"));
    EXPECT_THAT(column(run.steps(), "cells"), Each(IsNan()));
    EXPECT_THAT(column(run.graph().links, "wait_s"), Each(IsNan()));
    EXPECT_THAT(column<Integers>(run.graph().links, "rank_b"), Contains(7));
    EXPECT_EQ(std::set(run.graph().centres.begin(), run.graph().centres.end()).size(), 8U);
    EXPECT_THAT(run.notes({}), Contains(HasSubstr("incomplete")));
}

class WrittenRun : public ::testing::Test {
protected:
    void add(std::uint32_t rank, format::BlockKind kind, std::string content) const {
        std::ofstream(file, std::ios::binary | std::ios::app)
            << format::encode_block({kind, {1, rank, ranks}, std::move(content)});
    }
    void facts(std::uint32_t rank, const format::Facts& all) const {
        add(rank, format::BlockKind::facts, format::encode_facts(all));
    }
    void record(std::uint32_t rank, std::uint64_t number, std::uint64_t compute_ns,
                std::vector<format::Cell> cells = {}) const {
        cells.push_back({{Metric::wall_ns}, compute_ns});
        cells.push_back({{Metric::scope_compute_ns}, compute_ns});
        format::RecordsBuilder builder;
        builder.add(cells);
        auto block = builder.take();
        block.first = number;
        block.tables = {{{}}, {}, {}};
        add(rank, format::BlockKind::records, format::encode_records(block));
    }
    void steps_at(const Reals& times) const {
        for (std::uint64_t number = 0; const double time : times) {
            ++number;
            record(0, number, 1000,
                   {{{Metric::time_index}, number},
                    {{Metric::time_value}, std::bit_cast<std::uint64_t>(time)}});
        }
    }

    std::uint32_t ranks = 1;
    testing::TemporaryDirectory directory;
    std::filesystem::path file = directory.path() / "host.fscope";
};

TEST_F(WrittenRun, FindsTheStepOfARoundedTime) {
    steps_at({1.0 / 3, 2.0 / 3, 2.0 / 3 + 1e-5, 1});
    const view::Run run(file);
    EXPECT_EQ(run.step_at(0), 0U);
    EXPECT_EQ(run.step_at(0.333333), 0U);
    EXPECT_EQ(run.step_at(0.666667), 1U);
    EXPECT_EQ(run.step_at(0.666677), 2U);
    EXPECT_EQ(run.step_at(50), 3U);
    EXPECT_EQ(run.step_at(std::nan("")), 0U);
}

TEST_F(WrittenRun, ShiftsTimesThatRepeatOrGoBack) {
    steps_at({2, 4, 4, 6, 2, 3});
    const view::Run run(file);
    EXPECT_THAT(run.times(), ElementsAre(2, 4, 6, 8, 10, 11));
    EXPECT_THAT(run.notes({}), Contains(HasSubstr("from step 3 on")));
}

TEST_F(WrittenRun, CountsTimesThatCannotBeShifted) {
    steps_at({1e308, -1e308, 0});
    EXPECT_THAT(view::Run(file).times(), ElementsAre(1, 2, 3));
}

TEST_F(WrittenRun, KeepsEachSumWhateverTheOrderAndTheGapsOfItsRecords) {
    ranks = 3;
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
    std::map<std::uint32_t, std::map<std::uint64_t, double>> written_s;
    for (int round = 0; round < 300; ++round) {
        const auto rank = static_cast<std::uint32_t>(random() % ranks);
        const auto number = random() % (std::uint64_t{4} << (random() % 48));
        const auto compute_ns = 1 + random() % 1000;
        if (written_s[rank].emplace(number, seconds(compute_ns)).second) {
            record(rank, number, compute_ns, {{{Metric::time_index}, number}});
        }
    }
    for (const std::size_t limit : {1U, 7U, 40U, 1000U}) {
        const view::Run run(file, {}, {}, {.steps = limit});
        EXPECT_LE(run.times().size(), std::max<std::size_t>(limit, 2));
        auto left = written_s;
        for (std::size_t step = 0; const auto last : column<Integers>(run.steps(), "index")) {
            const auto found = column(run.ranks({Span::step, step++}), "compute_s");
            for (auto& [rank, records] : left) {
                double expected_s = 0;
                for (; !records.empty() && std::cmp_less_equal(records.begin()->first, last);
                     records.erase(records.begin())) {
                    expected_s += records.begin()->second;
                }
                EXPECT_THAT(found[rank], ::testing::NanSensitiveDoubleNear(
                                             expected_s > 0 ? expected_s : std::nan(""), 1e-15));
            }
        }
    }
}

TEST_F(WrittenRun, SlicesAProgramWithoutStepsByWallTime) {
    for (std::uint64_t number = 1; number <= 4; ++number) {
        record(0, number, 500'000'000, {{{Metric::record_kind}, 3}});
    }
    const view::Run run(file);
    EXPECT_THAT(run.times(), ElementsAre(0.5, 1, 1.5, 2));
    EXPECT_THAT(column(run.ranks({Span::cumulative, 2}), "compute_s"), ElementsAre(1.5));
    EXPECT_THAT(column(run.ranks({Span::step, 2}), "cells"), Each(IsNan()));
    EXPECT_THAT(column(run.scopes({Span::step, 2}), "time_s"), ElementsAre(2));
    EXPECT_THAT(run.notes({}), Contains(HasSubstr("no time steps")));
}

TEST_F(WrittenRun, HasNoTimesBeforeItsFirstStep) {
    facts(0, {{"rank", {{"host", "a\x1b\xff"}}}});
    const view::Run run(file);
    EXPECT_TRUE(run.times().empty());
    EXPECT_EQ(run.step_at(3), 0U);
    EXPECT_THAT(column(run.ranks({Span::step, 0}), "mpi_s"), ElementsAre(IsNan()));
    EXPECT_THAT(run.hosts(), ElementsAre("a??"));
}

TEST_F(WrittenRun, JoinsWorldRanksToItsOwn) {
    ranks = 2;
    facts(0, {{"rank", {{"world_rank", "4"}}}});
    facts(1, {{"rank", {{"world_rank", "5"}}}});
    record(0, 1, 1, {{{Metric::peer_bytes, 1}, 1}, {{Metric::peer_bytes, 5}, 20}});
    record(1, 1, 1, {{{Metric::peer_bytes, 4}, 300}, {{Metric::peer_bytes, 5}, 4000}});
    EXPECT_THAT(column(view::Run(file).graph().links, "bytes"), ElementsAre(320));
}

TEST_F(WrittenRun, WeighsRegionsAndIgnoresBadGeometry) {
    ranks = 3;
    const auto part = [](const char* region, const char* cells, const char* centre) {
        return format::Section{"subdomain",
                               {{"region", region}, {"cells", cells}, {"centre", centre}}};
    };
    facts(0, {part("air", "30", "0 0 1"), part("steel", "10", "4 -8e0 1")});
    facts(1, {part("air", "5", "nan 0 0"), part("steel", "5", "1 2")});
    facts(2, {part("air", "0", "")});
    const view::Run run(file);
    EXPECT_EQ(run.graph().centres[0], (Point{1, -2, 1}));
    EXPECT_LT(run.graph().centres[1][1], -8);
    EXPECT_FALSE(run.regions().at("air")[1] || run.regions().at("steel")[1]);
    EXPECT_EQ(run.regions().at("air")[2].value().cells, 0U);
}

TEST_F(WrittenRun, WithoutGeometryKeepsRanksApartAndHostsTogether) {
    ranks = 200;
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        facts(rank, {{"rank", {{"host", std::to_string(rank < 180 ? rank % 3 : 3 + rank % 2)}}}});
    }
    const view::Run run(file);
    const auto& centres = run.graph().centres;
    const auto hosts = column<Integers>(run.ranks({}), "host");
    EXPECT_FALSE(run.graph().is_on_the_mesh);
    for (std::size_t b = 0; b < ranks; ++b) {
        for (std::size_t a = 0; a < b; ++a) {
            ASSERT_GT(std::hypot(centres[a][0] - centres[b][0], centres[a][1] - centres[b][1]),
                      hosts[a] == hosts[b] ? 0.8 : 3);
        }
    }
}

TEST_F(WrittenRun, RefusesBillionsOfLostRanks) {
    ranks = 4'000'000'000;
    steps_at({1});
    EXPECT_THAT([&] { const view::Run run(file); },
                ::testing::ThrowsMessage<format::CaptureError>(HasSubstr("only 1 of its")));
}

TEST_F(WrittenRun, HasNoFiguresOutsideItsSteps) {
    steps_at({21, 22, 23});
    const view::Run run(file);
    const auto compute_s = [&](Span span, double time) {
        return column(run.ranks(run.moment_at(span, time)), "compute_s")[0];
    };
    EXPECT_TRUE(std::isnan(compute_s(Span::step, 10)));
    EXPECT_TRUE(std::isnan(compute_s(Span::cumulative, 10)));
    EXPECT_TRUE(std::isnan(compute_s(Span::step, 24)));
    EXPECT_EQ(compute_s(Span::step, 20), compute_s(Span::step, 21));
    EXPECT_EQ(compute_s(Span::cumulative, 40), compute_s(Span::whole_run, 10));
    EXPECT_TRUE(std::isnan(column(run.scopes(run.moment_at(Span::step, 10)), "time_s")[0]));
    EXPECT_EQ(run.notes(run.moment_at(Span::step, 10)).size(),
              run.notes(run.moment_at(Span::step, 23)).size() + 1);
}

TEST_F(WrittenRun, IsSharedUntilItGrowsOrNobodyHoldsIt) {
    steps_at({1});
    auto first = shared_run(file);
    EXPECT_EQ(shared_run(directory.path() / "."), first);
    record(0, 2, 5);
    const auto grown = shared_run(file);
    EXPECT_EQ(first->times().size(), 1U);
    EXPECT_EQ(grown->times().size(), 2U);
    const std::weak_ptr<const view::Run> left = std::exchange(first, nullptr);
    EXPECT_TRUE(left.expired());
    std::filesystem::remove(file);
    EXPECT_THROW(shared_run(file), format::CaptureError);
}

TEST_F(WrittenRun, IsNotReadAgainWhilePinned) {
    steps_at({1});
    const auto first = shared_run(file);
    record(0, 2, 5);
    const auto copy = directory.path() / "copy";
    std::filesystem::copy_file(file, copy);
    {
        const PinnedRun pinned(first);
        EXPECT_EQ(shared_run(file), first);
        EXPECT_EQ(shared_run(copy)->times().size(), 2U);
    }
    EXPECT_EQ(shared_run(file)->times().size(), 2U);
}

}  // namespace
}  // namespace foamscope::analysis::view
