// The content of an events block: each MPI call and change of scope of one rank, for part of one
// window. A window is a step or, for a program without steps, a fixed length of wall time.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace foamscope::format {

/// The most events, and the most operations, in one block.
inline constexpr std::uint32_t max_events = 1U << 16U;
/// The length of a window in a program without steps.
inline constexpr std::uint64_t window_ns = 100'000'000;

/// What a rank is in a message or a collective.
enum class Role : std::uint8_t {
    sender = 0,
    receiver = 1,
    prober = 2,      ///< It looks at a message, and leaves it.
    all_to_all = 3,  ///< Nobody leaves before all have come.
    source = 4,      ///< The root of a broadcast or scatter.
    from_source = 5,
    sink = 6,  ///< The root of a reduction or gather.
    to_sink = 7,
    neighbour = 8,  ///< It needs some of the others: scans, neighbourhoods, intercommunicators.
};

constexpr bool is_collective(Role role) { return role >= Role::all_to_all; }

struct Channel {
    Role role = Role::sender;
    std::uint32_t communicator = 0;  ///< The same on all its ranks; 0 is MPI_COMM_WORLD.
    std::uint32_t peer = 0;          ///< A world rank; for a collective, the number of members.
    std::uint32_t tag = 0;

    auto operator<=>(const Channel&) const = default;
};

/// A call's part in one message or collective. A blocking call both starts and finishes it.
struct Operation {
    std::uint32_t channel = 0;
    /// Both ends count a channel's messages from the start of the run, traced or not. All
    /// collectives of a communicator share one count.
    std::uint32_t sequence = 0;
    std::uint64_t bytes = 0;
    bool starts = false;
    bool finishes = false;

    bool operator==(const Operation&) const = default;
};

/// Times are nanoseconds of the host's monotonic clock, and never fall from one to the next.
struct Event {
    std::uint64_t begin_ns = 0;
    std::uint64_t end_ns = 0;  ///< Equal to begin_ns for a change of scope.
    bool is_call = false;
    /// An index into `calls`, or into the scopes of the rank's records: the one current from here.
    std::uint32_t subject = 0;
    std::uint32_t operations = 0;  ///< How many of the block's are this call's.

    bool operator==(const Event&) const = default;
};

struct Events {
    std::uint64_t begin_ns = 0;
    std::uint64_t end_ns = 0;
    std::uint32_t scope = 0;  ///< The current one at begin_ns.
    std::vector<std::string> calls;
    std::vector<Channel> channels;
    std::vector<Event> events;
    std::vector<Operation> operations;

    bool operator==(const Events&) const = default;
};

/// The block's label.
struct EventsLabel {
    std::uint64_t window = 0;  ///< For a step, its record number.
    std::uint32_t part = 0;    ///< Counts the window's blocks from 0.
    std::uint32_t events = 0;
    /// So many windows before this one had no event on this rank.
    std::uint32_t quiet_before = 0;
    bool is_step = false;
    bool ends_window = false;  ///< Unset on a window's last block if the budget cut it short.
    bool ends_run = false;     ///< The rank had no event in any later slice.

    bool operator==(const EventsLabel&) const = default;
};

std::string encode_events(const Events& events);

/// Throws Malformed. In the result each call and channel is inside its table, and times are
/// below 2^60.
Events decode_events(std::string_view content);

std::string encode_label(const EventsLabel& label);

/// Throws Malformed.
EventsLabel decode_label(std::string_view bytes);

}  // namespace foamscope::format
