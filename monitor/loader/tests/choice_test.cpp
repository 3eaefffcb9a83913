// No OpenFOAM with other sizes is at hand, so these are the "Arch" lines that its source prints.
#include "monitor/loader/choice.h"

#include <gmock/gmock.h>

namespace foamscope::loader {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* usual = "LSB;label=32;scalar=64";

TEST(Choice, TakesTheBuildOfTheSameSizes) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"LSB;label=32;scalar=32", "v2412-SPInt32-mpich"},
        {"LSB;label=32;scalar=32;solveScalar=64", "v2412-SPDPInt32-mpich"},
        {usual, "v2412-DPInt32-mpich"},
        {"LSB;label=64;scalar=64", "v2412-DPInt64-mpich"}};
    for (const auto& [arch, wanted] : cases) {
        std::vector<std::string> builds;
        for (const auto& other : cases) {
            if (other.second != wanted) {
                builds.push_back(other.second);
            }
        }
        const Solver solver{2412, arch, "mpich"};
        EXPECT_EQ(choose_build(solver, builds), std::nullopt);
        EXPECT_THAT(explain_refusal(solver, builds),
                    AllOf(HasSubstr("is OpenFOAM " + wanted), HasSubstr("./Allwmake"),
                          HasSubstr("for " + builds[0] + ", " + builds[1] + ", " + builds[2])));
        builds.push_back(wanted);
        EXPECT_EQ(choose_build(solver, builds), wanted);
    }
}

TEST(Choice, PrefersTheSameMpiAndInsistsOnTheSameRelease) {
    const std::vector<std::string> builds{"v1912-DPInt32-openmpi", "v2412-DPInt32-mpich",
                                          "v2412-DPInt32-openmpi"};
    EXPECT_EQ(choose_build({2412, usual, "openmpi"}, builds), builds[2]);
    EXPECT_EQ(choose_build({2412, usual, ""}, builds), builds[1]);
    EXPECT_EQ(choose_build({1912, usual, "mpich"}, builds), builds[0]);
    EXPECT_EQ(choose_build({2406, usual, "openmpi"}, builds), std::nullopt);
    EXPECT_EQ(choose_build({2412, "", "openmpi"}, builds), std::nullopt);
}

TEST(Choice, SendsOtherForksAndOldReleasesToFoamscopeRun) {
    const std::vector<std::string> builds{"v2412-DPInt32-openmpi"};
    for (const Solver& solver : {Solver{}, Solver{1906, usual, "openmpi"}}) {
        EXPECT_EQ(choose_build(solver, builds), std::nullopt);
        EXPECT_THAT(explain_refusal(solver, builds), HasSubstr("foamscope run"));
    }
}

}  // namespace
}  // namespace foamscope::loader
