// What the readers' tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "format/tests/support.h"
#include "mapping/read/error.h"
#include "mapping/read/formats.h"

namespace foamscope::mapping {

using Numbers = std::vector<std::uint32_t>;
using Names = std::vector<std::string>;

/// Choices for a property, all from one seed.
class Dice {
public:
    explicit Dice(std::uint32_t seed) : engine_(seed) {}

    /// Both ends can come.
    std::uint32_t roll(std::uint32_t lowest, std::uint32_t highest) {
        return lowest + static_cast<std::uint32_t>(engine_() % (highest - lowest + 1));
    }
    bool coin() { return roll(0, 1) == 1; }
    std::string one_of(const Names& names) { return names[engine_() % names.size()]; }
    template <class Items>
    void shuffle(Items& items) {
        std::shuffle(items.begin(), items.end(), engine_);
    }

private:
    std::mt19937 engine_;
};

/// The text with other line ends, spaces and encoding.
inline std::string resaved(const std::string& text, Dice& dice) {
    const auto line_end = dice.one_of({"\n", "\r\n", "\r", " \t\n"});
    const auto space = dice.one_of({" ", "\t", "   "});
    std::string bytes;
    for (const char letter : text) {
        bytes += letter == '\n' ? line_end : letter == ' ' ? space : std::string(1, letter);
    }
    auto mark = dice.one_of({"", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"});
    if (mark.size() != 2) {
        return mark + bytes;
    }
    for (const char letter : bytes) {
        mark += mark[0] == '\xFF' ? std::string{letter, 0} : std::string{0, letter};
    }
    return mark;
}

/// What `read` makes of a file named "input" with these bytes.
template <class Read>
auto read_saved(const std::string& bytes, const Read& read) {
    const testing::TemporaryDirectory folder;
    testing::write_file(folder.path() / "input", bytes);
    return read(folder.path() / "input");
}

inline void expect_error(const std::function<void()>& work, const std::string& message) {
    EXPECT_THAT(work, ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr(message)));
}

/// Each is the bytes of a file, and a part of the message for it.
inline void expect_errors(const std::function<void(const std::filesystem::path&)>& read,
                          const std::vector<std::pair<std::string, std::string>>& files) {
    for (const auto& file : files) {
        SCOPED_TRACE(shown(file.first));
        expect_error([&] { read_saved(file.first, read); }, file.second);
    }
}

inline std::vector<Host> plain_hosts(const Names& names, std::size_t slots = 1) {
    std::vector<Host> hosts;
    hosts.reserve(names.size());
    for (const auto& name : names) {
        hosts.push_back({name, std::vector<Core>(slots)});
    }
    return hosts;
}

/// As "socket 1 x4, host 10 x2": each level's name, distance and number of groups.
inline std::string outline(const Machine& machine) {
    std::string text;
    for (const auto& level : machine.levels) {
        text += (text.empty() ? "" : ", ") + level.name + " " +
                std::to_string(static_cast<int>(level.distance)) + " x" +
                std::to_string(level.group.back() + 1);
    }
    return text;
}

}  // namespace foamscope::mapping
