// Consecutive traced windows of all ranks, in memory.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "analysis/trace/waits.h"
#include "format/events.h"

namespace foamscope::analysis::trace {

inline constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// One call of one lane.
struct Place {
    std::uint32_t lane = none;
    std::uint32_t call = 0;

    [[nodiscard]] bool is_known() const { return lane != none; }
};

struct Operation {
    std::uint64_t bytes = 0;
    std::uint32_t link = 0;
    std::uint32_t sequence = 0;
    /// Its index in the episode's messages or collectives; none if a partner is not in the trace.
    std::uint32_t meeting = none;
    format::Role role{};
    bool starts = false;
    bool finishes = false;
};

struct Call {
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;
    std::int64_t wait_ns = 0;  ///< The call begins with this, and the rest is transfer.
    Place cause;               ///< The partner's call that it waited for.
    std::uint32_t first_operation = 0;
    std::uint32_t operations = 0;
    std::uint32_t scope = 0;  ///< An index into Profile::scopes.
    std::uint16_t name = 0;   ///< An index into Episode::names.
    WaitKind wait_kind{};
    bool is_matched = true;  ///< If not, its waiting is unknown.
};

/// From this moment on, `scope` is the innermost open one.
struct ScopeChange {
    std::int64_t time_ns = 0;
    std::uint32_t scope = 0;
};

/// Where one of the episode's windows begins on a lane.
struct WindowStart {
    std::uint64_t window = 0;
    std::int64_t time_ns = 0;
};

/// One rank's time, from begin_ns to end_ns without a gap.
struct Lane {
    std::uint32_t rank = 0;
    std::uint32_t clock = 0;  ///< Ranks of one host share it.
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;
    std::vector<Call> calls;
    std::vector<Operation> operations;
    std::vector<ScopeChange> scopes;  ///< The first is at begin_ns.
    std::vector<WindowStart> windows;

    [[nodiscard]] std::span<const Operation> operations_of(const Call& call) const {
        return std::span(operations).subspan(call.first_operation, call.operations);
    }
};

/// The messages from one world rank to another with one tag, or a communicator's collectives.
struct Link {
    std::uint32_t communicator = 0;
    std::uint32_t from = none;  ///< None for collectives.
    std::uint32_t to = 0;       ///< For collectives, the number of members.
    std::uint32_t tag = 0;

    bool operator==(const Link&) const = default;
};

/// The calls that started the send and posted the receive. The second may be unknown.
struct Message {
    Place send;
    Place post;
};

struct Collective {
    std::uint32_t first_member = 0;  ///< An index into Episode::members.
    std::uint32_t members = 0;
    Place source;  ///< The root of a broadcast or scatter.
};

struct Episode {
    std::uint64_t first_window = 0;
    std::uint64_t last_window = 0;
    bool of_steps = false;  ///< Windows are then record numbers, as in StepSums.
    bool is_cut = false;    ///< The end of its last window is missing.
    bool has_one_clock = true;
    std::vector<std::string> names;
    std::vector<Link> links;
    std::vector<Lane> lanes;  ///< In order of rank, selected or not.
    std::vector<Message> messages;
    std::vector<Collective> collectives;
    std::vector<Place> members;  ///< The calls that entered each collective.

    [[nodiscard]] const Call& at(Place place) const { return lanes[place.lane].calls[place.call]; }
    [[nodiscard]] std::span<const Place> members_of(const Collective& collective) const {
        return std::span(members).subspan(collective.first_member, collective.members);
    }
};

}  // namespace foamscope::analysis::trace
