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
/// microseconds. So readings keep a distance that holds their cost to a thousandth of the time,
/// and the phases between two of them share its counts by time. A record's sum is always exact.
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
    std::uint64_t book_time() noexcept;
    void book_counts(std::uint64_t now_ns) noexcept;

    std::uint64_t (*now_ns_)();
    std::unique_ptr<EventSet> events_;
    std::vector<std::string> names_;
    std::string missing_;
    std::string cause_;

    std::uint64_t resolution_ns_ = 0;
    std::uint64_t read_at_ns_ = 0;
    std::uint64_t entered_at_ns_ = 0;
    std::size_t phase_ = 0;
    Totals totals_{};
    std::array<std::uint64_t, format::phase_count> unread_ns_{};
    std::array<std::array<std::uint64_t, max_events>, format::phase_count> counts_{};
};

}  // namespace foamscope::monitor
