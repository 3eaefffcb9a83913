// The names of PAPI's events that the monitor counts by default, and the analyzer derives from.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace foamscope::format {

/// Events that measure the same thing, the best first. The `perf::` ones serve processors that
/// are newer than the installed PAPI.
using EventChoices = std::span<const std::string_view>;

inline constexpr std::array<std::string_view, 2> cycle_events{"PAPI_TOT_CYC", "perf::CYCLES"};
inline constexpr std::array<std::string_view, 2> instruction_events{"PAPI_TOT_INS",
                                                                    "perf::INSTRUCTIONS"};
inline constexpr std::array<std::string_view, 5> cache_miss_events{
    "PAPI_L3_TCM", "perf::CACHE-MISSES", "PAPI_L2_TCM", "PAPI_L2_DCM", "PAPI_L1_DCM"};
/// Not PAPI_FP_INS: a vector instruction is several operations.
inline constexpr std::array<std::string_view, 2> flop_events{"PAPI_DP_OPS", "PAPI_FP_OPS"};

/// Whether the processor counts it. The kernel's own events have many aliases, in either case.
constexpr bool is_hardware_event(std::string_view name) {
    const auto mentions = [name](std::string_view word) {
        return std::search(name.begin(), name.end(), word.begin(), word.end(), [](char a, char b) {
                   return a == b || a == b - 'A' + 'a';
               }) != name.end();
    };
    constexpr std::array<std::string_view, 7> kernels{
        "_SW_", "TASK-CLOCK", "CPU-CLOCK", "FAULTS", "SWITCHES", "MIGRATIONS", "PERF::CS"};
    return std::none_of(kernels.begin(), kernels.end(), mentions);
}

}  // namespace foamscope::format
