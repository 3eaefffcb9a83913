#pragma once

#include <set>

#include "tune/change.h"

namespace foamscope::tune {

struct Options {
    std::filesystem::path case_path = ".";
    std::optional<std::uint32_t> ranks;
    Words launcher;
    Words solver;  ///< If empty, controlDict's application.
    std::optional<double> from;
    double budget_s = 600;
    double agreement = 0.01;  ///< The bound on field_difference().
    /// If there are any, only these are tried, and whatever the findings say.
    std::set<Kind> only;
    std::set<Kind> skip;
    std::filesystem::path scratch;    ///< If empty, the folder that holds the case.
    std::filesystem::path foamscope;  ///< The program, for its subcommands `map` and `run`.
    std::function<void(const std::string&)> say = [](const std::string& /*line*/) {};

    [[nodiscard]] bool allows(Kind kind) const {
        return !skip.contains(kind) && (only.empty() || only.contains(kind));
    }
};

}  // namespace foamscope::tune
