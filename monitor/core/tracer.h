// Switches the wrappers' event log on for the chosen windows, and turns it into blocks.
#pragma once

#include <cstdint>
#include <optional>

#include "format/events.h"
#include "monitor/core/options.h"
#include "monitor/core/spool.h"
#include "monitor/core/trace_schedule.h"

namespace foamscope::monitor {

/// At most one exists at a time, and belongs to the tally's owner. If memory runs out it stops
/// tracing, and the rest of the monitor goes on.
class Tracer {
public:
    Tracer(const Options& options, Spool& spool);
    ~Tracer();
    Tracer(const Tracer&) = delete;
    Tracer& operator=(const Tracer&) = delete;

    /// Ends the window, and begins that of the next record.
    void begin_step(std::uint64_t record, std::optional<std::uint64_t> steps_left) noexcept;

    /// From now on, windows follow the clock. Call it on all ranks at the same moment.
    void begin_slices() noexcept;

    /// Writes what there is of the open slice. An open step has no record, and is dropped.
    void finish() noexcept;

    void scope_changed(std::uint32_t scope, std::uint64_t ticks) noexcept;

private:
    /// One moment on both clocks.
    struct Stamp {
        std::uint64_t ticks = 0;
        std::uint64_t ns = 0;

        static Stamp now();
    };
    class Scale;

    void open_window(std::uint64_t window, std::optional<std::uint64_t> windows_left);
    void close_window(const Stamp& now, std::uint64_t end_ticks);
    void write_part(const Stamp& now, std::uint64_t end_ticks, bool ends_window) noexcept;
    [[nodiscard]] format::Events logged_events(const Scale& scale, std::uint64_t end_ticks) const;
    void next_slice(std::uint64_t call_begin);
    void set_room() const;
    [[nodiscard]] std::uint64_t events_so_far() const;

    Spool& spool_;
    bool traces_all_;
    TraceSchedule schedule_;
    Stamp birth_ = Stamp::now();
    std::uint64_t first_slice_ns_ = 0;
    std::uint64_t steps_ = 0;
    std::uint64_t scope_changes_ = 0;
    std::uint32_t scope_ = 0;

    bool has_window_ = false;
    format::EventsLabel label_;
    std::uint64_t allowance_ = 0;
    TraceSchedule::Window sums_;
    std::uint64_t window_opened_ns_ = 0;
    std::uint64_t events_before_window_ = 0;
    Stamp part_begin_;
    std::uint32_t part_scope_ = 0;
};

}  // namespace foamscope::monitor
