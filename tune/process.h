// Runs a program under a deadline, and leaves none of its processes behind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::tune {

using Words = std::vector<std::string>;

/// On a monotonic clock.
double now_s();

/// The words as a shell would have to be given them.
std::string command_line(const Words& words);

struct Job {
    Words words;
    std::filesystem::path folder;
    double deadline_s = 0;
    std::function<void(std::string_view)> on_line = {};
    std::function<bool()> should_stop = {};  ///< Asked some 50 times a second.
};

enum class Ending : std::uint8_t { done, failed, stopped, late };

struct Ended {
    Ending ending = Ending::done;
    int status = 0;      ///< As a shell gives it.
    std::string output;  ///< Both streams; of a long output, at least the last 16 MiB.

    /// What went wrong, in one line: OpenFOAM's fatal error if there is one.
    [[nodiscard]] std::string cause() const;
};

/// Throws Interrupted, once the program has been stopped.
Ended run_job(const Job& job);

/// Something that one trial needs went wrong; others may still work.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct OutOfTime : std::runtime_error {
    OutOfTime() : std::runtime_error("the budget ran out") {}
};

/// The output of a program that must succeed. Throws Failure, OutOfTime and Interrupted.
std::string run_tool(const Words& words, const std::filesystem::path& folder, double deadline_s);

}  // namespace foamscope::tune
