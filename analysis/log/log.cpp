#include "analysis/log/log.h"

#include <algorithm>

namespace foamscope::analysis::logs {

std::string LoggedRun::program() const {
    auto command = fact(header, "Exec").value_or("");
    command.resize(std::min(command.find(" -"), command.size()));
    return command.substr(command.find_last_of("/\\") + 1);
}

std::optional<std::uint32_t> LoggedRun::ranks() const {
    constexpr std::uint64_t most = 100'000'000;
    const auto number = number_fact(header, "nProcs").value_or(0);
    return number > 0 && number < most ? std::optional(static_cast<std::uint32_t>(number))
                                       : std::nullopt;
}

const LoggedRun& Log::main_run() const {
    return *std::ranges::max_element(runs, {}, &LoggedRun::count);
}

double Log::sum(double LoggedRun::*time) const {
    double seconds = 0;
    for (const auto& run : runs) {
        seconds += run.*time;
    }
    return seconds;
}

WallClock Log::clock() const {
    return std::ranges::max_element(runs, {}, &LoggedRun::clock)->clock;
}

}  // namespace foamscope::analysis::logs
