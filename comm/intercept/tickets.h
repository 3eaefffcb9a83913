// Draws the tickets of messages and collectives, and notes them in the trace. For the tally's
// owner only.
#pragma once

#include <mpi.h>

#include "comm/intercept/communicators.h"
#include "comm/intercept/requests.h"
#include "comm/intercept/trace_log.h"

namespace foamscope::intercept {

[[gnu::always_inline]] inline Channel channel_of(Channel::Kind kind, MPI_Comm comm, int rank,
                                                 int tag) {
    const bool is_world = comm == MPI_COMM_WORLD;
    return {is_world ? 0 : cached_communicator(comm).id,
            static_cast<std::uint32_t>(is_world ? rank : cached_world_rank(comm, rank)),
            static_cast<std::uint32_t>(tag), kind};
}

/// Notes a blocking call whole. Of a non-blocking one it notes the start, and keeps the ticket for
/// the call that finishes it; receives, which are always followed, get the table's other half.
void note_start(const Ticket& ticket, std::uint64_t bytes, auto*... request) {
    if (trace_log.is_on) {
        trace_log.note(ticket, sizeof...(request) == 0 ? Stage::both : Stage::starts, bytes);
        if (requests.size() < RequestTable::capacity / 2) {
            (requests.put({.handle = bits_of(*request),
                           .bytes = bytes,
                           .ticket = ticket,
                           .kind = Request::Kind::traced,
                           .awaited = true}),
             ...);
        }
    }
}

/// How a collective's ranks depend on each other. Where counts may be zero, a rank need not wait
/// for all, so the pattern is `neighbours`.
enum class Pattern { all_to_all, from_root, to_root, neighbours };

/// `root` counts only in a pattern that has one.
[[gnu::always_inline]] inline Ticket collective_ticket(Pattern pattern, MPI_Comm comm, int root) {
    const auto& known = cached_communicator(comm);
    auto role = Role::all_to_all;
    if (pattern == Pattern::neighbours || known.is_inter) {
        role = Role::neighbour;
    } else if (pattern == Pattern::from_root) {
        role = root == known.rank ? Role::source : Role::from_source;
    } else if (pattern == Pattern::to_root) {
        role = root == known.rank ? Role::sink : Role::to_sink;
    }
    return Ticket::draw({known.id, known.members, 0, Channel::Kind::collectives}, role);
}

}  // namespace foamscope::intercept
