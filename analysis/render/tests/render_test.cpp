// The reports' arithmetic, on a diagnosis small enough to work out by hand, and the renderers.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <sstream>

#include "analysis/render/cost.h"
#include "analysis/render/markdown.h"
#include "analysis/render/roles.h"
#include "analysis/render/scope_waits.h"
#include "analysis/render/terminal.h"
#include "analysis/render/words.h"

namespace foamscope::analysis {
namespace {

using format::ScopeKind;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

// Two ranks run for 100 s. Rank 0 assembles for longer, and rank 1 waits for it in p's solver.
Diagnosis late_assembly() {
    Diagnosis diagnosis;
    auto& profile = diagnosis.profile;
    profile.rank_count = 2;
    profile.complete = true;
    profile.scopes = {{{0, ScopeKind::other, "run"}, {90, 0, 0}},
                      {{0, ScopeKind::equation, "p"}, {4, 6, 0}, 2},
                      {{1, ScopeKind::linear_solver, "p"}, {50, 30, 0}, 2},
                      {{2, ScopeKind::coarsest_level, "coarsest level"}, {10, 10, 0}, 2}};
    for (const std::uint32_t number : {0U, 1U}) {
        auto& rank = profile.ranks[number];
        const double mpi_s = number == 0 ? 5 : 41;
        rank.facts["host"] = "node";
        rank.steps = 10;
        rank.startup_s = 80;
        rank.usage.wall_s = 100;
        rank.usage.time = {100 - mpi_s, mpi_s, 0};
        rank.equations[{"", "p", "GAMG"}] = {10, 70, 50, 20, {}, {}, 3};
    }
    diagnosis.overview = overview_of(profile);

    Waits waits;
    waits.coverage.method = "A tenth was traced.";
    waits.wait_s = 18;
    waits.ranks = {{0, {{}, 0, 36, 100}}, {1, {{}, 36, 0, 0}}};
    waits.scopes = {{0, 36, 63}, {4, 0, 2}, {26, 0, 27}, {6, 0, 8}};
    waits.states = {{WaitKind::late_sender, 1, "MPI_Waitall", 2, 0, 0, 26}};
    waits.critical_compute_s = 95;
    waits.critical_mpi_s = 5;
    diagnosis.waits = waits;
    return diagnosis;
}

std::string squeezed(const std::string& text) {
    std::istringstream in(text);
    std::string words;
    for (std::string word; in >> word;) {
        words += word + " ";
    }
    return words;
}

std::string words_for(Role role, const Diagnosis& diagnosis, bool full = false) {
    return squeezed(render_terminal(report_for(role, diagnosis, full)));
}

TEST(Developer, SplitsTimeIntoWorkWaitingAndTransfer) {
    const auto text = words_for(Role::developer, late_assembly());
    EXPECT_THAT(text, HasSubstr("p equation 55.0 s 55.0% 32.0 s 18.0 s 5.00 s "));
    EXPECT_THAT(text, HasSubstr("p GAMG 10 70 50.0 s 50.0% 30.0 s 16.0 s 4.00 s "));
    EXPECT_THAT(text, HasSubstr("Linear solvers 50.0 s 50.0% 30.0 s 16.0 s 4.00 s "));
    EXPECT_THAT(text, HasSubstr("coarsest level took 10.0 s for p (20.0% of its solver"));
    EXPECT_THAT(text, HasSubstr("p in 3 of 10 solves"));
}

TEST(Developer, NamesTheCulpritAndTheEquation) {
    const auto diagnosis = late_assembly();
    EXPECT_THAT(words_for(Role::developer, diagnosis),
                HasSubstr("Rank 0 caused the most waiting: 100.0% of it. It was late chiefly in "
                          "assembly and models; the wait was longest in p equation > p solver."));
    const auto rows = waits_by_equation(diagnosis.profile, diagnosis.waits.value_or(Waits()));
    ASSERT_EQ(rows.size(), 1U);
    EXPECT_EQ(rows[0].sums.wait_s, 36);
    EXPECT_EQ(rows[0].culprit, 0U);
}

TEST(Experts, AreToldWhatIsEstimatedAndHow) {
    auto exact = late_assembly();
    if (exact.waits) {
        exact.waits->coverage.estimated = false;
    }
    for (const auto role : {Role::developer, Role::hpc}) {
        EXPECT_THAT(words_for(role, late_assembly()), HasSubstr("A tenth was traced."));
        EXPECT_THAT(words_for(role, late_assembly()), HasSubstr("estimated"));
        EXPECT_THAT(words_for(role, exact), Not(HasSubstr("estimated")));
    }
}

TEST(Developer, SeesTheRatesThatWereCountedAndNoZeroForTheRest) {
    auto diagnosis = late_assembly();
    diagnosis.counters.rows = {{"", "Whole run", {{"PAPI_TOT_CYC", 6}}, 1.5, 3e9, {}, {}}};
    EXPECT_THAT(words_for(Role::developer, diagnosis),
                HasSubstr("IPC GHz Whole run 1.50 3.00 FLOP rate and cache misses: not available"));
}

TEST(Engineer, IsToldTheCostInCoreHours) {
    auto diagnosis = late_assembly();
    // 2 x 180 s, of which 2 x 23 s in MPI.
    EXPECT_THAT(words_for(Role::engineer, diagnosis),
                HasSubstr("0.10 core-hours used, 0.013 of them wasted in waiting"));
    diagnosis.findings.gain_s = 90;
    EXPECT_THAT(words_for(Role::engineer, diagnosis), HasSubstr("about 0.050 of them wasted"));
    diagnosis.profile.hosts["node"]["threads"] = "1";
    EXPECT_DOUBLE_EQ(cost_of(diagnosis).value_or(Cost()).used_h, 0.05);
}

TEST(Engineer, GetsTheTopThreeOfTheirOwnActions) {
    auto diagnosis = late_assembly();
    for (const char* title : {"Specialist", "First", "Second", "Third", "Fourth"}) {
        auto& finding = diagnosis.findings.found.emplace_back();
        finding.action = title;
        finding.roles = {finding.action == "Specialist" ? Role::hpc : Role::engineer};
    }
    const auto text = words_for(Role::engineer, diagnosis);
    EXPECT_THAT(text, HasSubstr("1. First"));
    EXPECT_THAT(text, HasSubstr("3. Third"));
    EXPECT_THAT(text, Not(HasSubstr("Fourth")));
    EXPECT_THAT(text, HasSubstr("1 more action"));
    EXPECT_THAT(words_for(Role::engineer, diagnosis, true), HasSubstr("4. Fourth"));
}

TEST(Hpc, SeesTrafficWithinAndBetweenHosts) {
    auto diagnosis = late_assembly();
    auto& ranks = diagnosis.profile.ranks;
    ranks[1].facts["host"] = "far";
    ranks[0].peers = {{0, {1, 100}}, {1, {2, 600}}};
    ranks[1].peers = {{0, {4, 300}}};
    EXPECT_THAT(words_for(Role::hpc, diagnosis),
                HasSubstr("Within hosts 1 100 B 10.0% Between hosts 6 900 B 90.0% "
                          "node to far 2 600 B 60.0% far to node 4 300 B 30.0%"));
}

TEST(FunctionNames, LoseWhatOnlyACompilerNeeds) {
    EXPECT_EQ(
        short_function_name("Foam::lduMatrix::Amul(Foam::Field<double>&, unsigned char) const"),
        "lduMatrix::Amul");
    EXPECT_EQ(short_function_name("void Foam::multiply<Foam::Vector<double> >(Foam::UList<int>&)"),
              "multiply");
    EXPECT_EQ(short_function_name("Foam::tmp<Foam::Field<double> > Foam::operator*<double>(int)"),
              "operator*");
    EXPECT_EQ(short_function_name("Foam::Field<double>::operator<<(int)"), "Field::operator<<");
    EXPECT_EQ(short_function_name("operator new(unsigned long)"), "operator new");
    EXPECT_EQ(short_function_name("(anonymous namespace)::spin(double)"), "spin");
}

TEST(Terminal, WrapsWithoutLosingAWord) {
    EXPECT_TRUE(rc::check([] {
        const auto width = *rc::gen::inRange<std::size_t>(40, 100);
        std::string text;
        for (const auto length :
             *rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(1, 120))) {
            text += (text.empty() ? "" : " ") + std::string(length, 'x');
        }
        const auto shown = render_terminal({text, {}}, {.width = width});
        RC_ASSERT(squeezed(shown) == squeezed(text));
        for (const auto line : lines_of(shown)) {
            RC_ASSERT(line.size() <= width || line.find(' ') == std::string::npos);
        }
    }));
}

TEST(Terminal, ShortensNamesBetweenCharactersAndNeverNumbers) {
    std::string name;
    for (int letter = 0; letter < 50; ++letter) {
        name += "ü";
    }
    const document::Table table{"lr", {}, {{name + "z", "123,456,789,012,345,678,901"}}};
    EXPECT_THAT(render_terminal({"", {table}}, {.table_width = 40, .unicode = true}),
                EndsWith("  üüüüüüüüü..üüüüüüüüz 123,456,789,012,345,678,901\n"));
}

TEST(Renderers, KeepAnEntryWhole) {
    const std::string line = "a " + std::string(100, 'b') + " ``` c";
    const document::Action action{
        Severity::high, "T", "g", {{"Set `a_ <b>` *now*"}}, Change{"file", line + "\n\033"}};
    EXPECT_THAT(render_terminal({"", {action}}), EndsWith(line + "\n       ?\n"));
    EXPECT_THAT(render_markdown({"", {action}}),
                EndsWith("Set `a_ <b>` \\*now\\*\n\nfile:\n\n``````\n" + line + "\n?\n``````\n"));
}

}  // namespace
}  // namespace foamscope::analysis
