// The buffer that the wrappers write single events to while a window is traced. Free of mpi.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "comm/intercept/calls.h"
#include "comm/intercept/channels.h"

namespace foamscope::intercept {

/// As format::Role, which says what each means.
enum class Role : std::uint8_t {
    sender,
    receiver,
    prober,
    all_to_all,
    source,
    from_source,
    sink,
    to_sink,
    neighbour,
};

/// One rank's place in one message or collective.
struct Ticket {
    Channel channel;
    std::uint32_t sequence = 0;
    Role role{};

    [[gnu::always_inline]] static Ticket draw(const Channel& channel, Role role) {
        return {channel, channels.count(channel)++, role};
    }
};

enum class Stage : std::uint8_t { starts, finishes, both };

struct LoggedOperation {
    Ticket ticket;
    std::uint64_t bytes = 0;
    Stage stage{};
};

struct LoggedEvent {
    std::uint64_t begin = 0;  ///< In ticks.
    std::uint64_t end = 0;
    std::uint32_t operations = 0;
    std::uint16_t subject = 0;  ///< A Call, or a scope.
    bool is_call = false;
    bool is_failed_poll = false;
};

constexpr bool is_poll(Call call) {
    return call == Call::Test || call == Call::Testany || call == Call::Testall ||
           call == Call::Testsome || call == Call::Iprobe || call == Call::Improbe ||
           call == Call::Request_get_status;
}

constexpr bool is_packing(Call call) { return call == Call::Pack || call == Call::Unpack; }

/// Only the tally's owner touches it. All of its start values are zero, so that pages which are
/// never used cost nothing.
class TraceLog {
public:
    static constexpr std::size_t max_events = 4096;

    /// Called once there are `room` events or operations. It must clear(), or stop the tracing.
    void (*on_full)() = nullptr;
    std::size_t room = 0;
    bool is_on = false;

    /// Called, if set, for a call that ends at or past `window_end`, before anything of it is
    /// logged.
    void (*on_window_end)(std::uint64_t call_begin) = nullptr;
    std::uint64_t window_end = 0;

    void call_returned(std::uint64_t begin, std::uint64_t end) const {
        if (end >= window_end && on_window_end != nullptr) [[unlikely]] {
            on_window_end(begin);
        }
    }

    /// Belongs to the next add_call().
    void note(const Ticket& ticket, Stage stage, std::uint64_t bytes) {
        if (is_on && operations_used_ < operations_.size()) {
            operations_[operations_used_++] = {ticket, bytes, stage};
        }
    }

    /// A loop of polls becomes one call, as long as their sum and ending with the last. So does
    /// a loop that packs or unpacks.
    void add_call(Call call, std::uint64_t begin, std::uint64_t end) {
        const auto operations = static_cast<std::uint32_t>(operations_used_ - operations_owned_);
        operations_owned_ = operations_used_;
        if (is_poll(call) && events_used_ > 0) {
            const auto& last = events_[events_used_ - 1];
            if (last.is_failed_poll && begin - last.end < max_poll_gap_ticks) {
                begin -= last.end - last.begin;
                --events_used_;
            }
        }
        if (is_packing(call)) {
            begin -= take_back_packing(call);
        }
        add({begin, end, operations, static_cast<std::uint16_t>(call), true,
             is_poll(call) && operations == 0});
    }

    void add_scope(std::uint32_t scope, std::uint64_t now) {
        add({now, now, 0, static_cast<std::uint16_t>(scope), false, false});
    }

    [[nodiscard]] std::span<const LoggedEvent> events() const {
        return {events_.data(), events_used_};
    }
    [[nodiscard]] std::span<const LoggedOperation> operations() const {
        return {operations_.data(), operations_owned_};
    }
    void clear() { events_used_ = operations_used_ = operations_owned_ = 0; }

private:
    static constexpr std::uint64_t max_poll_gap_ticks = 2048;

    // Removes the event of `call` from the packing that the log ends in, and returns its length.
    std::uint64_t take_back_packing(Call call) {
        auto at = events_used_;
        while (at > 0 && events_[at - 1].is_call &&
               is_packing(static_cast<Call>(events_[at - 1].subject))) {
            if (static_cast<Call>(events_[--at].subject) == call) {
                const auto length = events_[at].end - events_[at].begin;
                if (at < --events_used_) {
                    events_[at] = events_[at + 1];
                    events_[at].begin -= length;
                    events_[at].end -= length;
                }
                return length;
            }
        }
        return 0;
    }

    void add(const LoggedEvent& event) {
        events_[events_used_++] = event;
        if (events_used_ >= room || operations_used_ >= room) {
            on_full();
        }
    }

    std::size_t events_used_ = 0;
    std::size_t operations_used_ = 0;
    std::size_t operations_owned_ = 0;
    std::array<LoggedEvent, max_events> events_{};
    /// One call may finish thousands of requests.
    std::array<LoggedOperation, 5 * max_events> operations_{};
};

extern constinit TraceLog trace_log;

}  // namespace foamscope::intercept
