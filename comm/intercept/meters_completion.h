// Meters of the wait and test calls. They move no bytes themselves, but learn how many arrived
// for the receives that they finish.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>

#include "comm/intercept/meters_point_to_point.h"

namespace foamscope::intercept::meter {

/// Keeps the handles of one call, which MPI overwrites, and lends it statuses if it has none.
class Completion {
public:
    /// The receives in a call with more requests than this count at their posted size.
    static constexpr int max_requests = 16384;

    Completion(auto sink, int count, const MPI_Request* handles) {
        if (!sink.on_owner_thread || requests.empty() || handles == nullptr) {
            return;
        }
        if (count > max_requests) {
            std::for_each_n(handles, count, give_up);
            return;
        }
        count_ = count;
        for (int i = 0; i < count; ++i) {
            handles_[static_cast<std::size_t>(i)] = handles[i];
        }
    }

    MPI_Status* status(MPI_Status* given) const {
        return count_ > 0 && given == MPI_STATUS_IGNORE ? statuses_.data() : given;
    }

    MPI_Status* statuses(MPI_Status* given) const {
        return count_ > 0 && given == MPI_STATUSES_IGNORE ? statuses_.data() : given;
    }

    [[nodiscard]] bool follows(int result, const auto*... flag) const {
        return count_ > 0 && result == MPI_SUCCESS && ((*flag != 0) && ...);
    }

    /// `index` may be MPI_UNDEFINED.
    static void finished(int index, const MPI_Status& status) {
        auto* request =
            index < 0 ? nullptr : requests.find(bits_of(handles_[static_cast<std::size_t>(index)]));
        if (request == nullptr || !request->awaited) {
            return;
        }
        if (request->receives()) {
            received(*request, status);
        } else {
            trace_log.note(request->ticket, Stage::finishes, request->bytes);
        }
        settle(*request);
    }

private:
    static void received(const Request& request, const MPI_Status& status) {
        int cancelled = 0;
        PMPI_Test_cancelled(&status, &cancelled);
        const bool has_ticket = request.ticket.channel.kind != Channel::Kind::none;
        if (cancelled != 0) {
            if (has_ticket) {
                --channels.count(request.ticket.channel);
            }
            return;
        }
        const auto bytes = book_arrival(OwnerSink{request.call}, status);
        if (has_ticket) {
            trace_log.note(request.ticket, Stage::finishes, bytes);
        } else if (request.comm == bits_of(MPI_COMM_WORLD) ||
                   (request.comm != 0 && request.frees_before == frees_on_other_threads())) {
            note_arrival(handle_of<MPI_Comm>(request.comm), status, bytes);
        } else if (request.call != Call::Imrecv) {
            // With its communicator gone, it has a sender that no trace will show.
            trace_log.note({{.peer = ~0U}, 0, Role::receiver}, Stage::finishes, bytes);
        }
    }

    static void settle(Request& request) {
        request.awaited = false;
        if (request.kind == Request::Kind::receive || request.kind == Request::Kind::traced) {
            requests.erase(request.handle);
        }
    }

    static void give_up(MPI_Request handle) {
        auto* request = requests.find(bits_of(handle));
        if (request != nullptr && request->awaited) {
            if (request->receives()) {
                OwnerSink{request->call}.moved(request->bytes);
            }
            settle(*request);
        }
    }

    // Pages of these that are never touched cost no memory.
    static inline std::array<MPI_Request, max_requests> handles_;
    static inline std::array<MPI_Status, max_requests> statuses_;

    int count_ = 0;
};

// In each meter, `flag...` is the test call's flag, or nothing for the wait call.

struct CompleteOne {
    static int run(auto sink, auto call, MPI_Request* request, MPI_Status* status, auto... flag) {
        const Completion completion(sink, 1, request);
        status = completion.status(status);
        const int result = call(request, flag..., status);
        if (completion.follows(result, flag...)) {
            Completion::finished(0, *status);
        }
        return result;
    }
    static int around(auto sink, auto call, MPI_Request* request, MPI_Status* status) {
        return run(sink, call, request, status);
    }
    static int around(auto sink, auto call, MPI_Request* request, int* flag, MPI_Status* status) {
        return run(sink, call, request, status, flag);
    }
};

struct CompleteAny {
    static int run(auto sink, auto call, int count, MPI_Request* handles, int* index,
                   MPI_Status* status, auto... flag) {
        const Completion completion(sink, count, handles);
        status = completion.status(status);
        const int result = call(count, handles, index, flag..., status);
        if (completion.follows(result, flag...)) {
            Completion::finished(*index, *status);
        }
        return result;
    }
    static int around(auto sink, auto call, int count, MPI_Request* handles, int* index,
                      MPI_Status* status) {
        return run(sink, call, count, handles, index, status);
    }
    static int around(auto sink, auto call, int count, MPI_Request* handles, int* index, int* flag,
                      MPI_Status* status) {
        return run(sink, call, count, handles, index, status, flag);
    }
};

struct CompleteAll {
    static int run(auto sink, auto call, int count, MPI_Request* handles, MPI_Status* statuses,
                   auto... flag) {
        const Completion completion(sink, count, handles);
        statuses = completion.statuses(statuses);
        const int result = call(count, handles, flag..., statuses);
        if (completion.follows(result, flag...)) {
            for (int i = 0; i < count; ++i) {
                Completion::finished(i, statuses[i]);
            }
        }
        return result;
    }
    static int around(auto sink, auto call, int count, MPI_Request* handles, MPI_Status* statuses) {
        return run(sink, call, count, handles, statuses);
    }
    static int around(auto sink, auto call, int count, MPI_Request* handles, int* flag,
                      MPI_Status* statuses) {
        return run(sink, call, count, handles, statuses, flag);
    }
};

struct CompleteSome {
    static int around(auto sink, auto call, int count, MPI_Request* handles, int* done,
                      int* indices, MPI_Status* statuses) {
        const Completion completion(sink, count, handles);
        statuses = completion.statuses(statuses);
        const int result = call(count, handles, done, indices, statuses);
        if (completion.follows(result)) {
            for (int i = 0; i < *done; ++i) {
                Completion::finished(indices[i], statuses[i]);
            }
        }
        return result;
    }
};

}  // namespace foamscope::intercept::meter
