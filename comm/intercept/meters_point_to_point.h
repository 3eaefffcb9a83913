// Meters of sends and receives. A meter has either `after`, which runs once the call has
// succeeded, or `around`, which makes the call itself through `call`.
#pragma once

#include <mpi.h>

#include <utility>

#include "comm/intercept/requests.h"
#include "comm/intercept/sink.h"
#include "comm/intercept/tickets.h"

namespace foamscope::intercept::meter {

inline std::uint64_t bytes_in(const MPI_Status& status) {
    // The quicker query is limited to 2 GiB.
    int count = 0;
    PMPI_Get_count(&status, MPI_BYTE, &count);
    MPI_Count bytes = count;
    if (count == MPI_UNDEFINED) {
        PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    }
    return static_cast<std::uint64_t>(std::max<MPI_Count>(bytes, 0));
}

/// Books and returns what a finished receive really got, which may be less than its buffer.
std::uint64_t book_arrival(auto sink, const MPI_Status& status) {
    if (status.MPI_SOURCE < 0) {
        return 0;
    }
    const auto bytes = bytes_in(status);
    sink.moved(bytes);
    return bytes;
}

/// For a message that gets its number only now that it has come. A probe leaves it to the next.
inline void note_arrival(MPI_Comm comm, const MPI_Status& status, std::uint64_t bytes,
                         Role role = Role::receiver) {
    if (status.MPI_SOURCE >= 0) {
        const auto from =
            channel_of(Channel::Kind::receives, comm, status.MPI_SOURCE, status.MPI_TAG);
        auto& count = channels.count(from);
        trace_log.note({from, role == Role::prober ? count : count++, role}, Stage::both, bytes);
    }
}

/// Makes a call whose last argument is a status, and hands that to `use` even if it is not wanted.
int with_status(auto use, auto call, MPI_Status* status, auto... arguments) {
    MPI_Status own;
    status = status == MPI_STATUS_IGNORE ? &own : status;
    const int result = call(arguments..., status);
    if (result == MPI_SUCCESS) {
        use(*status);
    }
    return result;
}

struct None {
    static void after(auto /*sink*/, auto... /*arguments*/) {}
};

struct Send {
    static void after(auto sink, const void* /*buffer*/, int count, MPI_Datatype type, int to,
                      int tag, MPI_Comm comm, auto*... request) {
        if (to == MPI_PROC_NULL) {
            return;
        }
        const auto bytes = bytes_of(count, type);
        if (sink.on_owner_thread) {
            const auto channel = channel_of(Channel::Kind::sends, comm, to, tag);
            sink.sent(bytes, channel.peer);
            note_start(Ticket::draw(channel, Role::sender), bytes, request...);
        } else {
            const int peer = comm == MPI_COMM_WORLD ? to : look_up_world_rank(comm, to);
            sink.sent(bytes, static_cast<std::uint32_t>(peer));
        }
    }
};

struct Sendrecv {
    static auto book(auto sink, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
        return [=](const MPI_Status& status) {
            Send::after(sink, nullptr, count, type, to, tag, comm);
            if (sink.on_owner_thread && status.MPI_SOURCE >= 0) {
                note_arrival(comm, status, bytes_in(status));
            }
        };
    }
    static int around(auto sink, auto call, const void* out, int count, MPI_Datatype type, int to,
                      int tag, void* in, int in_count, MPI_Datatype in_type, int from, int in_tag,
                      MPI_Comm comm, MPI_Status* status) {
        return with_status(book(sink, count, type, to, tag, comm), call, status, out, count, type,
                           to, tag, in, in_count, in_type, from, in_tag, comm);
    }
    static int around(auto sink, auto call, void* buffer, int count, MPI_Datatype type, int to,
                      int tag, int from, int in_tag, MPI_Comm comm, MPI_Status* status) {
        return with_status(book(sink, count, type, to, tag, comm), call, status, buffer, count,
                           type, to, tag, from, in_tag, comm);
    }
};

struct Recv {
    static int around(auto sink, auto call, void* buffer, int count, MPI_Datatype type, int from,
                      int tag, MPI_Comm comm, MPI_Status* status) {
        const auto book = [=](const MPI_Status& arrived) {
            const auto bytes = book_arrival(sink, arrived);
            if (sink.on_owner_thread) {
                note_arrival(comm, arrived, bytes);
            }
        };
        return with_status(book, call, status, buffer, count, type, from, tag, comm);
    }
    static int around(auto sink, auto call, void* buffer, int count, MPI_Datatype type,
                      MPI_Message* message, MPI_Status* status) {
        const auto book = [=](const MPI_Status& arrived) { book_arrival(sink, arrived); };
        return with_status(book, call, status, buffer, count, type, message);
    }
};

/// A matched probe takes its message, so it is the trace's receiver.
template <Role TheRole>
struct Probing {
    static auto note(auto sink, MPI_Comm comm, const int* found) {
        return [=](const MPI_Status& status) {
            if (sink.on_owner_thread && (found == nullptr || *found != 0) &&
                status.MPI_SOURCE >= 0) {
                note_arrival(comm, status, bytes_in(status), TheRole);
            }
        };
    }
};

struct Probe : Probing<Role::prober> {
    static int around(auto sink, auto call, int from, int tag, MPI_Comm comm, MPI_Status* status) {
        return with_status(note(sink, comm, nullptr), call, status, from, tag, comm);
    }
    static int around(auto sink, auto call, int from, int tag, MPI_Comm comm, int* found,
                      MPI_Status* status) {
        return with_status(note(sink, comm, found), call, status, from, tag, comm, found);
    }
};

struct Mprobe : Probing<Role::receiver> {
    static int around(auto sink, auto call, int from, int tag, MPI_Comm comm, MPI_Message* message,
                      MPI_Status* status) {
        return with_status(note(sink, comm, nullptr), call, status, from, tag, comm, message);
    }
    static int around(auto sink, auto call, int from, int tag, MPI_Comm comm, int* found,
                      MPI_Message* message, MPI_Status* status) {
        return with_status(note(sink, comm, found), call, status, from, tag, comm, found, message);
    }
};

inline void expect_message(Request& request, int from, int tag, MPI_Comm comm) {
    if (from == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) {
        cached_communicator(comm);  // From now on, we hear when it is freed.
        request.comm = bits_of(comm);
        request.frees_before = frees_on_other_threads();
    } else {
        request.ticket.channel = channel_of(Channel::Kind::receives, comm, from, tag);
    }
}

/// The bytes are booked when the request completes. One that cannot be followed that far counts
/// at its posted size.
struct Irecv {
    static void post(Request& request, Call call) {
        request.call = call;
        request.awaited = true;
        if (auto& ticket = request.ticket; ticket.channel.kind != Channel::Kind::none) {
            ticket.sequence = channels.count(ticket.channel)++;
            ticket.role = Role::receiver;
            trace_log.note(ticket, Stage::starts, 0);
        }
    }
    static Request* follow(auto sink, std::uint64_t bytes, MPI_Request handle) {
        auto* request =
            sink.on_owner_thread ? requests.open(bits_of(handle), Request::Kind::receive) : nullptr;
        if (request == nullptr) {
            sink.moved(bytes);
        } else {
            request->bytes = bytes;
        }
        return request;
    }
    static void after(auto sink, void* /*buffer*/, int count, MPI_Datatype type, int from, int tag,
                      MPI_Comm comm, MPI_Request* handle) {
        if (from == MPI_PROC_NULL) {
            return;
        }
        if (auto* request = follow(sink, bytes_of(count, type), *handle)) {
            expect_message(*request, from, tag, comm);
            post(*request, sink.call);
        } else if (sink.on_owner_thread && from != MPI_ANY_SOURCE && tag != MPI_ANY_TAG) {
            ++channels.count(channel_of(Channel::Kind::receives, comm, from, tag));
        }
    }
    static void after(auto sink, void* /*buffer*/, int count, MPI_Datatype type,
                      MPI_Message* /*message*/, MPI_Request* handle) {
        if (auto* request = follow(sink, bytes_of(count, type), *handle)) {
            post(*request, sink.call);
        }
    }
};

struct SendInit {
    static void after(auto sink, const void* /*buffer*/, int count, MPI_Datatype type, int to,
                      int tag, MPI_Comm comm, MPI_Request* request) {
        if (sink.on_owner_thread && to != MPI_PROC_NULL) {
            requests.put({.handle = bits_of(*request),
                          .bytes = bytes_of(count, type),
                          .ticket = {channel_of(Channel::Kind::sends, comm, to, tag)},
                          .kind = Request::Kind::persistent_send});
        }
    }
};

struct RecvInit {
    static void after(auto sink, const void* /*buffer*/, int count, MPI_Datatype type, int from,
                      int tag, MPI_Comm comm, MPI_Request* handle) {
        if (sink.on_owner_thread && from != MPI_PROC_NULL) {
            if (auto* request =
                    requests.open(bits_of(*handle), Request::Kind::persistent_receive)) {
                request->bytes = bytes_of(count, type);
                expect_message(*request, from, tag, comm);
            }
        }
    }
};

struct Start {
    static void restart(OwnerSink sink, MPI_Request before, MPI_Request after) {
        auto* known = requests.find(bits_of(before));
        if (known == nullptr) {
            return;
        }
        if (known->kind == Request::Kind::persistent_send) {
            sink.sent(known->bytes, known->ticket.channel.peer);
            known->ticket = Ticket::draw(known->ticket.channel, Role::sender);
            known->awaited = true;
            trace_log.note(known->ticket, Stage::starts, known->bytes);
        } else {
            Irecv::post(*known, sink.call);
        }
        // Open MPI swaps the handle of a request whose last use is still in flight.
        if (after != before) {
            auto moved = *known;
            moved.handle = bits_of(after);
            requests.erase(bits_of(before));
            requests.put(moved);
        }
    }

    static int start(auto sink, int count, MPI_Request* handles, auto call) {
        static std::array<MPI_Request, RequestTable::capacity> before;
        if constexpr (decltype(sink)::on_owner_thread) {
            if (count > 0 && handles != nullptr) {
                const auto kept = std::min(static_cast<std::size_t>(count), before.size());
                std::copy_n(handles, kept, before.begin());
                const int result = call();
                for (std::size_t i = 0; result == MPI_SUCCESS && std::cmp_less(i, count); ++i) {
                    restart(sink, i < kept ? before[i] : handles[i], handles[i]);
                }
                return result;
            }
        }
        return call();
    }
    static int around(auto sink, auto call, MPI_Request* request) {
        return start(sink, 1, request, [&] { return call(request); });
    }
    static int around(auto sink, auto call, int count, MPI_Request* handles) {
        return start(sink, count, handles, [&] { return call(count, handles); });
    }
};

struct RequestFree {
    static int around(auto sink, auto call, MPI_Request* request) {
        if (sink.on_owner_thread && request != nullptr) {
            requests.erase(bits_of(*request));
        }
        return call(request);
    }
};

}  // namespace foamscope::intercept::meter
