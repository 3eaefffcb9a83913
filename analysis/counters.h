// PAPI's counters and the scheduler's, and the rates that follow from them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

/// Sums over ranks; rates are for one rank. What is empty is "not available".
struct CounterRow {
    std::string phase;  ///< A Phase's id, or empty for the whole run.
    std::string title;
    std::map<std::string, std::uint64_t> events;
    std::optional<double> ipc;
    std::optional<double> cycles_per_s;
    std::optional<double> flops_per_s;
    std::optional<double> cache_misses_per_1000_instructions;
};

struct CounterSummary {
    std::vector<CounterRow> rows;  ///< The whole run, then its phases; empty without PAPI.
    bool has_hardware = false;
    std::string note;  ///< What could not be counted and why, and what is estimated; or empty.
    std::optional<std::uint64_t> voluntary_switches;
    std::optional<std::uint64_t> involuntary_switches;
    std::optional<std::uint64_t> cpu_migrations;
};

CounterSummary counters_of(const Profile& profile);

}  // namespace foamscope::analysis
