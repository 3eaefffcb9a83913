#include "analysis/render/words.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace foamscope::analysis {
namespace {

TEST(Words, PickAUnitThatLeavesThreeDigits) {
    EXPECT_EQ(duration(std::nullopt), "-");
    EXPECT_EQ(duration(0.00099999), "1.00 ms");
    EXPECT_EQ(duration(12.34), "12.3 s");
    EXPECT_EQ(duration(900), "15.0 min");
    EXPECT_EQ(duration(360000), "100 h");
    EXPECT_EQ(byte_size(1023), "1023 B");
    EXPECT_EQ(byte_size(3U << 19U), "1.50 MiB");
    EXPECT_EQ(byte_size(~std::uint64_t{0}), "16.0 EiB");
    EXPECT_EQ(counted(2048, "rank"), "2,048 ranks");
    EXPECT_EQ(percent(1, 0), "-");
    EXPECT_EQ(utc_time(std::uint64_t{86400} * 1'000'000'000), "1970-01-02T00:00:00Z");
}

TEST(Words, KeepLettersOfAnyLanguageAndNoControls) {
    EXPECT_EQ(printable("Düse 流体 🌊"), "Düse 流体 🌊");
    EXPECT_EQ(printable("a\033[2J\n\xC2\x9B"), "a?[2J???");
    EXPECT_EQ(printable("\xC0\xAF\xED\xA0\x80\xE6\xB5"), "???????");
}

RC_GTEST_PROP(Words, PrintableTextStaysAsItIs, (const std::string& text)) {
    const auto safe = printable(text);
    RC_ASSERT(printable(safe) == safe);
    RC_ASSERT(safe.size() == text.size());
    RC_ASSERT(safe.find('\033') == std::string::npos);
}

}  // namespace
}  // namespace foamscope::analysis
