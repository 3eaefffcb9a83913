#include "comm/intercept/rebinder.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <fstream>
#include <memory>

#include "comm/intercept/tests/callee.h"

namespace foamscope::intercept {
namespace {

template <int Amount>
struct Adding {
    static inline void* previous = nullptr;
    static int call(int value) { return reinterpret_cast<int (*)(int)>(previous)(value) + Amount; }
    static std::vector<Hook> hook(const char* symbol = "callee_double") {
        return {{symbol, reinterpret_cast<void*>(call), &previous}};
    }
};

class Caller {
public:
    explicit Caller(const char* path) : library_(dlopen(path, RTLD_LAZY), dlclose) {}

    int operator()(int value, const char* function = "call_double") const {
        return reinterpret_cast<int (*)(int)>(dlsym(library_.get(), function))(value);
    }

private:
    std::unique_ptr<void, int (*)(void*)> library_;
};

class RebinderTest : public ::testing::TestWithParam<const char*> {};

TEST_P(RebinderTest, RedirectsAndRestores) {
    const Caller caller(GetParam());
    {
        const Rebinder rebinder(Adding<1>::hook());
        EXPECT_TRUE(rebinder.has_bound("callee_double"));
        EXPECT_EQ(caller(10), 21);
        EXPECT_EQ(caller(10), 21) << "lazy binding has overwritten the slot";
    }
    EXPECT_EQ(caller(10), 20);
}

TEST_P(RebinderTest, TakesInALibraryLoadedLaterOrAgain) {
    Rebinder rebinder(Adding<1>::hook());
    EXPECT_FALSE(rebinder.has_bound("callee_double"));
    for (int load = 0; load < 2; ++load) {
        const Caller caller(GetParam());
        rebinder.refresh();
        EXPECT_EQ(caller(10), 21);
    }
}

TEST_P(RebinderTest, ChainsWithAnotherToolAndLeavesItsSlotAlone) {
    const Caller caller(GetParam());
    auto first = std::make_unique<Rebinder>(Adding<1>::hook());
    const Rebinder second(Adding<100>::hook());
    EXPECT_EQ(caller(10), 121);
    first.reset();
    EXPECT_EQ(caller(10), 121);
}

TEST_P(RebinderTest, ObeysItsFilter) {
    const Caller caller(GetParam());
    const Rebinder rebinder(Adding<1>::hook(), [](std::string_view path) { return path.empty(); });
    EXPECT_EQ(caller(10), 20);
}

TEST_P(RebinderTest, LeavesPageProtectionAsItWas) {
    const auto mappings = [] {
        std::ifstream maps("/proc/self/maps");
        std::string lines;
        for (std::string line; std::getline(maps, line);) {
            lines += line.find("rebinder_caller") == std::string::npos ? "" : line;
        }
        return lines;
    };
    const Caller caller(GetParam());
    const auto before = mappings();
    const Rebinder rebinder(Adding<1>::hook());
    EXPECT_NE(before, "");
    EXPECT_EQ(mappings(), before);
}

TEST_P(RebinderTest, NeverTakesTheProgramsStubForTheOriginal) {
    int (*const volatile stub)(int) = callee_negate;
    const Caller caller(GetParam());
    const Rebinder rebinder(Adding<2>::hook("callee_negate"));
    EXPECT_EQ(std::abs(caller(1, "call_negate")), 1);
    EXPECT_NE(Adding<2>::previous, reinterpret_cast<void*>(stub));
}

INSTANTIATE_TEST_SUITE_P(Bindings, RebinderTest, ::testing::Values(CALLER_NOW, CALLER_LAZY));

}  // namespace
}  // namespace foamscope::intercept
