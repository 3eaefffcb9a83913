// Chooses the events to count, and divides their counts among the phases of a record.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "comm/intercept/clock.h"
#include "format/counter_events.h"
#include "format/facts.h"
#include "format/records_builder.h"
#include "monitor/probes/event_set.h"

namespace foamscope::monitor {

/// A reading can cost a system call for each event, and a small case changes phase every few
/// microseconds. So only as many records are read phase by phase as a small share of the time pays
/// for. The others are read at their end, and divided by the time in each phase and the rates seen
/// there so far. A record's sum is always exact.
class PhaseCounters {
public:
    static constexpr std::size_t max_events = 16;

    /// Counts `wanted`, or the default set if it is empty. `open` may throw its cause.
    PhaseCounters(const std::vector<std::string>& wanted,
                  const std::function<std::unique_ptr<EventSet>()>& open,
                  std::uint64_t (*now_ns)() = intercept::monotonic_ns);

    void describe(format::Entries& facts) const;

    /// What could not be counted and why, as in "A, B (cause)"; empty if all is counted.
    [[nodiscard]] std::string shortfall() const;

    void enter_phase(format::ScopeKind phase) noexcept;
    void close_record(std::vector<format::Cell>& cells);

private:
    using Totals = std::array<long long, max_events>;

    std::string add(const std::string& name);
    std::string add_first_of(format::EventChoices choices);
    void add_defaults();
    void note_missing(const std::string& what, const std::string& cause);
    [[nodiscard]] bool last_event_moves();
    void measure_reading();
    [[nodiscard]] bool wants_reading(std::size_t phase) const;
    std::uint64_t book_time() noexcept;
    void book_counts(std::uint64_t now_ns) noexcept;
    void divide(std::size_t event, std::uint64_t count, bool is_measured) noexcept;

    std::uint64_t (*now_ns_)();
    std::unique_ptr<EventSet> events_;
    std::vector<std::string> names_;
    std::string missing_;
    std::string cause_;

    struct Phase {
        std::uint64_t unread_ns = 0;
        std::array<std::uint64_t, max_events> counts{};  ///< In this record.
        /// Over all the time that was read phase by phase.
        std::uint64_t measured_ns = 0;
        std::array<std::uint64_t, max_events> measured_counts{};
    };

    std::uint64_t reading_ns_ = 0;  ///< What the quickest reading took.
    std::uint64_t paid_at_ns_ = 0;  ///< When the readings so far will have been paid for.
    std::uint64_t read_at_ns_ = 0;
    std::uint64_t entered_at_ns_ = 0;
    bool reads_phases_ = true;
    std::size_t phase_ = 0;
    Totals totals_{};
    std::array<Phase, format::phase_count> phases_{};
};

}  // namespace foamscope::monitor
