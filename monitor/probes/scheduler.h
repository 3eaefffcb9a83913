// What the kernel's scheduler has done to one thread. None of it needs PAPI or a permission.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/facts.h"
#include "format/records_builder.h"

namespace foamscope::monitor {

/// Measures the thread that made it.
class SchedulerCounts {
public:
    SchedulerCounts();
    ~SchedulerCounts();
    SchedulerCounts(const SchedulerCounts&) = delete;
    SchedulerCounts& operator=(const SchedulerCounts&) = delete;

    void describe(format::Entries& facts) const;

    /// Adds what has happened since the last call.
    void close_record(std::vector<format::Cell>& cells);

private:
    struct Totals {
        std::uint64_t cpu_ns = 0;
        std::uint64_t voluntary_switches = 0;
        std::uint64_t involuntary_switches = 0;
    };

    static std::optional<Totals> read_totals();
    [[nodiscard]] std::optional<std::uint64_t> read_migrations() const;
    [[nodiscard]] bool has_stayed_on_its_only_cpu();

    int sched_file_;
    int only_cpu_ = -1;  ///< The one that the thread was bound to at the last record.
    std::optional<Totals> totals_;
    std::optional<std::uint64_t> migrations_;
};

}  // namespace foamscope::monitor
