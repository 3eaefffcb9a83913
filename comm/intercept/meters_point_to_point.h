// Meters of sends and receives. A meter has either `after`, which runs once the call has
// succeeded, or `around`, which makes the call itself through `call`.
#pragma once

#include <mpi.h>

#include <utility>

#include "comm/intercept/requests.h"
#include "comm/intercept/sink.h"

namespace foamscope::intercept::meter {

/// Books what a finished receive really got, which may be less than its buffer.
void book_arrival(auto sink, const MPI_Status& status) {
    if (status.MPI_SOURCE >= 0) {
        // The quicker query is limited to 2 GiB.
        int count = 0;
        PMPI_Get_count(&status, MPI_BYTE, &count);
        MPI_Count bytes = count;
        if (count == MPI_UNDEFINED) {
            PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
        }
        sink.moved(static_cast<std::uint64_t>(std::max<MPI_Count>(bytes, 0)));
    }
}

struct None {
    static void after(auto /*sink*/, auto... /*arguments*/) {}
};

struct Send {
    static void after(auto sink, const void* /*buffer*/, int count, MPI_Datatype type, int to,
                      int /*tag*/, MPI_Comm comm, auto... /*request*/) {
        if (to != MPI_PROC_NULL) {
            sink.sent(bytes_of(count, type), sink.world_rank(comm, to));
        }
    }
};

struct Sendrecv {
    static void after(auto sink, const void* buffer, int count, MPI_Datatype type, int to, int tag,
                      void* /*in*/, int /*in_count*/, MPI_Datatype /*in_type*/, int /*from*/,
                      int /*in_tag*/, MPI_Comm comm, MPI_Status* /*status*/) {
        Send::after(sink, buffer, count, type, to, tag, comm);
    }
    static void after(auto sink, const void* buffer, int count, MPI_Datatype type, int to, int tag,
                      int /*from*/, int /*in_tag*/, MPI_Comm comm, MPI_Status* /*status*/) {
        Send::after(sink, buffer, count, type, to, tag, comm);
    }
};

struct Recv {
    static int receive(auto sink, auto call, MPI_Status* status, auto... arguments) {
        MPI_Status own;
        status = status == MPI_STATUS_IGNORE ? &own : status;
        const int result = call(arguments..., status);
        if (result == MPI_SUCCESS) {
            book_arrival(sink, *status);
        }
        return result;
    }
    static int around(auto sink, auto call, void* buffer, int count, MPI_Datatype type, int from,
                      int tag, MPI_Comm comm, MPI_Status* status) {
        return receive(sink, call, status, buffer, count, type, from, tag, comm);
    }
    static int around(auto sink, auto call, void* buffer, int count, MPI_Datatype type,
                      MPI_Message* message, MPI_Status* status) {
        return receive(sink, call, status, buffer, count, type, message);
    }
};

/// The bytes are booked when the request completes. One that cannot be followed that far counts
/// at its posted size.
struct Irecv {
    static void post(auto sink, int count, MPI_Datatype type, MPI_Request request) {
        const auto posted = bytes_of(count, type);
        if (!sink.on_owner_thread || !requests.put({.handle = bits_of(request),
                                                    .bytes = posted,
                                                    .kind = Request::Kind::receive,
                                                    .call = sink.call,
                                                    .awaited = true})) {
            sink.moved(posted);
        }
    }
    static void after(auto sink, void* /*buffer*/, int count, MPI_Datatype type, int from,
                      int /*tag*/, MPI_Comm /*comm*/, MPI_Request* request) {
        if (from != MPI_PROC_NULL) {
            post(sink, count, type, *request);
        }
    }
    static void after(auto sink, void* /*buffer*/, int count, MPI_Datatype type,
                      MPI_Message* /*message*/, MPI_Request* request) {
        post(sink, count, type, *request);
    }
};

template <Request::Kind Kind>
struct Init {
    static void after(auto sink, const void* /*buffer*/, int count, MPI_Datatype type, int peer,
                      int /*tag*/, MPI_Comm comm, MPI_Request* request) {
        if (sink.on_owner_thread && peer != MPI_PROC_NULL) {
            const bool sends = Kind == Request::Kind::persistent_send;
            requests.put({.handle = bits_of(*request),
                          .bytes = bytes_of(count, type),
                          .world_rank = sends ? sink.world_rank(comm, peer) : -1,
                          .kind = Kind});
        }
    }
};

using SendInit = Init<Request::Kind::persistent_send>;
using RecvInit = Init<Request::Kind::persistent_receive>;

struct Start {
    static void restart(OwnerSink sink, MPI_Request before, MPI_Request after) {
        auto* known = requests.find(bits_of(before));
        if (known == nullptr) {
            return;
        }
        if (known->kind == Request::Kind::persistent_send) {
            sink.sent(known->bytes, known->world_rank);
        } else {
            known->call = sink.call;
            known->awaited = true;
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
