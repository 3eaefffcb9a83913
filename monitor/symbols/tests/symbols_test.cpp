#include <gmock/gmock.h>
#include <sys/mman.h>

#include <random>

#include "format/tests/support.h"
#include "monitor/symbols/case_files.h"
#include "monitor/symbols/layout.h"

namespace foamscope::symbols {
namespace {

using format::Entries;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr const char* solution = R"text(FoamFile { format ascii; }
#include "numbers"
tight 1e-8;
solvers
{
    p { solver PCG; preconditioner { preconditioner GAMG; } tolerance $tight; relTol 0.1; } // p
    "(U|k)" { #include "smooth" }
    pFinal { $p; relTol 0; }
    UFinal { $U }
}
solvers { p { maxIter 5; } }
PISO { nCorrectors 2; }
)text";

class Settings : public ::testing::Test {
protected:
    void write(const std::string& name, const std::string& text) const {
        testing::write_file(folder_.path() / name, text);
    }

    [[nodiscard]] std::vector<Entries> sections(const std::string& name) const {
        std::vector<Entries> found;
        for (const auto& section : settings_of_case(folder_.path())) {
            if (section.name == name) {
                found.push_back(section.entries);
            }
        }
        return found;
    }

    testing::TemporaryDirectory folder_;
};

TEST_F(Settings, FollowMacrosPatternsIncludesAndMerges) {
    write("system/water/fvSolution", solution);
    write("system/water/smooth", "\xEF\xBB\xBFsolver smoothSolver;\r\n");
    write("system/water/numbers", "Fr 0.3;");  // It begins like a header.
    const auto entry = [](const char* fields, Entries more) {
        more.insert({{"region", "water"}, {"fields", fields}});
        return more;
    };
    const Entries pcg{{"set.solver", "PCG"},
                      {"set.preconditioner.preconditioner", "GAMG"},
                      {"set.tolerance", "1e-8"}};
    auto first = entry("p", pcg);
    first.insert({{"set.relTol", "0.1"}, {"set.maxIter", "5"}});
    auto last = entry("pFinal", pcg);
    last["set.relTol"] = "0";
    const Entries smooth{{"set.solver", "smoothSolver"}};
    EXPECT_THAT(sections("solver"),
                ElementsAre(first, entry("(U|k)", smooth), last, entry("UFinal", smooth)));
}

TEST_F(Settings, InDoubtAreLeftOut) {
    for (const std::string doubt : {"relTol #eval{ 1/2 };", "relTol $unknown;", "$../q;",
                                    "#includeEtc \"x\"", "#remove (a b)"}) {
        write("system/fvSolution", "solvers { p { " + doubt + " } U { a b; } } PISO { a b; }");
        EXPECT_THAT(sections("solver"), IsEmpty()) << doubt;
        EXPECT_EQ(sections("algorithm").size(), 1U) << doubt;
    }
}

TEST_F(Settings, OfFunctionsOutliveDirectivesBetweenThem) {
    write("system/controlDict",
          "endTime 3; writeCompression on; functions { #includeFunc mag(U)\n a { type b; } }");
    EXPECT_THAT(sections("function"), ElementsAre(Entries{{"name", "a"}, {"type", "b"}}));
    EXPECT_EQ(sections("control").at(0).at("writeCompression"), "true");
}

TEST_F(Settings, OfADecompositionMustFitTheRanks) {
    write("system/decomposeParDict",
          "numberOfSubdomains 2; method scotch; coeffs { processorWeights (1 3); }");
    EXPECT_EQ(decomposition_of_case(folder_.path(), 2),
              (Entries{{"decomposition", "scotch"}, {"processor_weights", "1 3"}}));
    EXPECT_THAT(decomposition_of_case(folder_.path(), 3), IsEmpty());
}

TEST_F(Settings, WithoutEndAreRefused) {
    std::string doubling = "a0 { x y; }";
    std::string nesting;
    for (int level = 0; level < 60; ++level) {
        const auto macro = " { $a" + std::to_string(level) + "; }";
        doubling += " a" + std::to_string(level + 1) + " { l";
        doubling.append(macro).append(" r").append(macro).append(" }");
        nesting.insert(0, "a {").append("}");
    }
    for (const auto& text : {doubling, nesting, std::string("#include \"fvSolution\"")}) {
        write("system/fvSolution", "PISO { a b; } " + text);
        EXPECT_THAT(sections("algorithm"), IsEmpty()) << text;
    }
}

TEST_F(Settings, FromDamagedTextStillFitABlock) {
    constexpr std::string_view marks = "{}();$#\"/* \n";
    std::mt19937 random(9);  // NOLINT(bugprone-random-generator-seed): it is to repeat.
    write("system/smooth", "solver smoothSolver;");
    write("system/numbers", "");
    std::size_t read = 0;
    for (int round = 0; round < 200; ++round) {
        std::string text = solution;
        for (int change = 0; change <= round % 4; ++change) {
            text[random() % text.size()] = marks[random() % marks.size()];
        }
        write("system/fvSolution", text);
        const auto facts = settings_of_case(folder_.path());
        EXPECT_EQ(format::decode_facts(format::encode_facts(facts)), facts) << text;
        read += facts.empty() ? 0U : 1U;
    }
    EXPECT_GT(read, 20U);
}

TEST(CheckedText, SurvivesPointersThatLeadNowhere) {
    void* guard = mmap(nullptr, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const auto forbidden = reinterpret_cast<std::uintptr_t>(guard) + 4096;
    for (const auto abi : {StringAbi::cxx11, StringAbi::counted}) {
        for (const std::uintptr_t pointer : {std::uintptr_t{0}, std::uintptr_t{99}, forbidden}) {
            const std::array<std::uintptr_t, 4> word{pointer, 20, 20, 0};
            EXPECT_EQ(checked_text_of(word.data(), {abi}), std::nullopt);
        }
    }
    munmap(guard, 8192);
    for (const std::string text : {"p", "alpha.aPhaseWithALongName"}) {
        EXPECT_EQ(checked_text_of(&text, {}), text);
    }
}

TEST(Outcomes, NeedTheFieldsNameAndPlausibleNumbers) {
    struct {
        std::string solver = "PBiCCCG";
        std::string field = "U";
        std::array<float, 6> residuals{1, 2, 3, 0.5, 0.25, 0.125};
        std::array<std::int64_t, 3> iterations{4, 5, 6};
        std::array<std::uint8_t, 4> flags{0, 0, 1, 0};
    } result;
    const Layout layout{.scalar_bytes = 4, .label_bytes = 8};
    const auto outcomes = outcomes_of(&result, "U", 3, layout);
    EXPECT_THAT(outcomes, ElementsAre(::testing::FieldsAre("PBiCCCG", 1, 0.5, 4U, true),
                                      ::testing::FieldsAre("PBiCCCG", 2, 0.25, 5U, false),
                                      ::testing::FieldsAre("PBiCCCG", 3, 0.125, 6U, true)));
    EXPECT_THAT(outcomes_of(&result, "p", 3, layout), IsEmpty());
    result.flags[0] = 7;
    EXPECT_THAT(outcomes_of(&result, "U", 3, layout), IsEmpty());
    result.flags[0] = 1;
    result.iterations[2] = -1;
    EXPECT_THAT(outcomes_of(&result, "U", 3, layout), IsEmpty());
}

}  // namespace
}  // namespace foamscope::symbols
