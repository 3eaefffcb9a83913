// One rank's recording, from its first record to its last. Both front ends, the function object
// and the preloaded library, drive it.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "monitor/core/options.h"
#include "monitor/core/recorder.h"
#include "monitor/core/spool.h"
#include "monitor/core/summary.h"
#include "monitor/core/tracer.h"
#include "monitor/core/transport_meter.h"

namespace foamscope::monitor {

struct Setup {
    std::filesystem::path directory;  ///< Empty to measure without writing a capture.
    std::string file_suffix = {};     ///< Follows the host's name in that of its file.
    format::Origin origin;
    int world_rank = 0;
    int world_size = 1;
    Options options;
    bool has_steps = true;
    bool from_process_start = true;  ///< The time before the monitor was all start-up.
    format::Facts facts;
    const Trees* trees = nullptr;  ///< Those behind the wrappers, on or off.
    /// Says why the transport that was asked for could not be loaded.
    const transport::Status* absent_transport = nullptr;
};

/// At most one exists at a time, used by the thread that made it. Nothing here throws: the first
/// failure is kept for failure(), and what still can be measured is measured.
class Monitor {
public:
    explicit Monitor(Setup setup) noexcept;
    ~Monitor();
    Monitor(const Monitor&) = delete;
    Monitor& operator=(const Monitor&) = delete;

    void enter(const void* token, format::ScopeKind kind, std::string_view name) noexcept;
    void leave(const void* token) noexcept;
    [[nodiscard]] bool is_inside(format::ScopeKind kind) noexcept;
    void add(const Solve& solve) noexcept;
    void add_facts(const format::Facts& facts) noexcept;
    [[nodiscard]] bool span_has_solves() const noexcept {
        return recording_ && recorder_->span_has_solves();
    }
    /// `steps_left` is a guess, by which the trace's budget is spread.
    void close_record(format::RecordKind kind, std::vector<format::Cell> gauges = {},
                      std::optional<std::uint64_t> steps_left = {}) noexcept;
    void set_flush_interval(std::chrono::nanoseconds flush_interval) noexcept;

    /// Waits for the records so far to be written. Until the next record, it is in order for the
    /// program to exit.
    void reach_possible_end() noexcept;

    /// Hands over the events and samples so far. No more events are traced.
    void end_traces() noexcept;

    /// Stops measuring, and waits for the capture to be written.
    void finish(const char* reason) noexcept;

    /// Runs `action`, and takes any exception from it as a failure.
    void attempt(auto action) noexcept {
        try {
            action();
        } catch (const std::exception& error) {
            fail(error.what());
        }
    }
    void fail(const char* cause) noexcept;

    /// The first failure; empty if there was none.
    const std::string& failure() noexcept;

    /// What the user asked for and will not get, although the recording goes on; or empty.
    [[nodiscard]] const std::string& warning() const noexcept { return warning_; }

    [[nodiscard]] const RankSums& sums() const noexcept { return ledger_.sums(); }
    [[nodiscard]] std::string costliest_equation() const;

private:
    void open_capture(Setup& setup);
    void record(auto action) noexcept;
    void follow_scope(std::uint64_t ticks) noexcept;
    void hand_over_samples() noexcept;
    void describe_trees() noexcept;

    std::optional<Spool> spool_;
    std::optional<Probes> probes_;
    std::optional<Tracer> tracer_;
    std::optional<Recorder> recorder_;
    std::optional<TransportMeter> transport_;  ///< Only if it was asked for.
    Ledger ledger_;
    bool recording_ = false;
    bool has_steps_;
    const Trees* trees_to_describe_;
    std::uint64_t records_ = 0;
    std::uint32_t scope_ = 0;
    format::ScopeKind phase_ = format::ScopeKind::other;
    std::uint64_t samples_taken_ns_ = intercept::monotonic_ns();
    std::string warning_;
    std::string failure_;
};

}  // namespace foamscope::monitor
