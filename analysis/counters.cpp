#include "analysis/counters.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "analysis/scopes.h"
#include "format/counter_events.h"

namespace foamscope::analysis {
namespace {

using PhaseTimes = std::array<Times, format::phase_count>;

// Hosts may differ in what they count, so a ratio is over the ranks that have both of its terms.
class Ratio {
public:
    void add(std::optional<double> above, std::optional<double> below) {
        if (above && below) {
            above_ += *above;
            below_ += *below;
        }
    }

    [[nodiscard]] std::optional<double> times(double factor) const {
        return below_ > 0 ? std::optional(factor * above_ / below_) : std::nullopt;
    }

private:
    double above_ = 0;
    double below_ = 0;
};

// One phase, or all.
struct PhaseRange {
    std::size_t first = 0;
    std::size_t count = format::phase_count;

    template <typename T>
    [[nodiscard]] T sum(const std::array<T, format::phase_count>& values) const {
        T total{};
        for (const auto& value : std::span(values).subspan(first, count)) {
            total += value;
        }
        return total;
    }
};

// A virtual machine may offer a counter that never moves. That is no measurement.
std::optional<double> count_of(const Rank& rank, format::EventChoices choices, PhaseRange phases) {
    for (const auto name : choices) {
        const auto found = rank.counters.find(std::string(name));
        if (found != rank.counters.end() && PhaseRange{}.sum(found->second) > 0) {
            return static_cast<double>(phases.sum(found->second));
        }
    }
    return std::nullopt;
}

CounterRow row_of(const Profile& profile, const std::vector<PhaseTimes>& times, PhaseRange phases) {
    CounterRow row;
    Ratio ipc;
    Ratio cycle_rate;
    Ratio flop_rate;
    Ratio miss_rate;
    auto time = times.begin();
    for (const auto& [number, rank] : profile.ranks) {
        for (const auto& [name, counts] : rank.counters) {
            row.events[name] += phases.sum(counts);
        }
        const double time_s = phases.sum(*time++).total_s();
        const auto cycles = count_of(rank, format::cycle_events, phases);
        const auto instructions = count_of(rank, format::instruction_events, phases);
        ipc.add(instructions, cycles);
        cycle_rate.add(cycles, time_s);
        flop_rate.add(count_of(rank, format::flop_events, phases), time_s);
        miss_rate.add(count_of(rank, format::cache_miss_events, phases), instructions);
    }
    row.ipc = ipc.times(1);
    row.cycles_per_s = cycle_rate.times(1);
    row.flops_per_s = flop_rate.times(1);
    row.cache_misses_per_1000_instructions = miss_rate.times(1000);
    return row;
}

std::vector<CounterRow> rows_of(const Profile& profile) {
    const auto scope_phases = scope_phases_of(profile);
    std::vector<PhaseTimes> times;
    times.reserve(profile.ranks.size());
    for (const auto& [number, rank] : profile.ranks) {
        times.push_back(phase_times_of(rank, scope_phases));
    }
    std::vector rows{row_of(profile, times, {})};
    rows.back().title = "Whole run";
    for (const auto& phase : phases_of(profile)) {
        for (std::size_t kind = 0; kind < format::phase_count; ++kind) {
            if (phase_id(static_cast<format::ScopeKind>(kind)) == phase.id) {
                rows.push_back(row_of(profile, times, {kind, 1}));
                rows.back().phase = phase.id;
                rows.back().title = phase.title;
            }
        }
    }
    return rows;
}

std::string note_of(const Profile& profile, std::size_t counting_ranks) {
    for (const auto& [number, rank] : profile.ranks) {
        if (const auto missing = fact(rank.facts, "counters_missing")) {
            const auto cause = fact(rank.facts, "counters_cause");
            const bool is_everywhere =
                std::all_of(profile.ranks.begin(), profile.ranks.end(), [&](const auto& other) {
                    return fact(other.second.facts, "counters_missing") == missing;
                });
            return (is_everywhere ? "Could not count " : "Some ranks could not count ") + *missing +
                   (cause ? ": " + *cause + "." : ".");
        }
    }
    return counting_ranks == 0 ? "This run was recorded without counters." : "";
}

void add(std::optional<std::uint64_t>& sum, std::optional<std::uint64_t> value) {
    if (value) {
        sum = sum.value_or(0) + *value;
    }
}

}  // namespace

CounterSummary counters_of(const Profile& profile) {
    CounterSummary summary;
    std::size_t counting_ranks = 0;
    for (const auto& [number, rank] : profile.ranks) {
        counting_ranks += rank.counters.empty() ? 0U : 1U;
        for (const auto& [name, counts] : rank.counters) {
            summary.has_hardware |= format::is_hardware_event(name) && PhaseRange{}.sum(counts) > 0;
        }
        add(summary.voluntary_switches, rank.usage.voluntary_switches);
        add(summary.involuntary_switches, rank.usage.involuntary_switches);
        add(summary.cpu_migrations, rank.usage.cpu_migrations);
    }
    if (counting_ranks > 0) {
        summary.rows = rows_of(profile);
    }
    summary.note = note_of(profile, counting_ranks);
    // The whole run and one phase leave nothing to divide.
    if (summary.rows.size() > 2) {
        summary.note += summary.note.empty() ? "" : " ";
        summary.note += "The division among phases is partly estimated.";
    }
    return summary;
}

}  // namespace foamscope::analysis
