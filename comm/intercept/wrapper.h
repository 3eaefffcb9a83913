// The one wrapper that every call in the table goes through. On the owner's path there is no
// allocation, lock or string.
#pragma once

#include <mpi.h>

#include <array>
#include <tuple>

#include "comm/intercept/clock.h"
#include "comm/intercept/meters_collective.h"
#include "comm/intercept/meters_completion.h"
#include "comm/intercept/meters_packing.h"
#include "comm/intercept/meters_point_to_point.h"

namespace foamscope::intercept {

/// What each wrapper calls: MPI itself, or the next tool. Set before the wrapper is reachable.
inline std::array<void*, call_count> next_call{};
inline void* next_abort = nullptr;

inline thread_local bool inside_shared_call = false;

template <Call TheCall, typename Meter, typename Function>
struct Wrapper;

template <Call TheCall, typename Meter, typename... Parameters>
struct Wrapper<TheCall, Meter, int(Parameters...)> {
    template <std::size_t Index>
    using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;

    static int call(Parameters... arguments) {
        if (!on_owner_thread() || tally.busy) [[unlikely]] {
            return untimed(arguments...);
        }
        const Raised busy(tally.busy);
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        const auto timed = [&begin, &end](Parameters... passed) {
            begin = ticks();
            const int code = next(passed...);
            end = ticks();
            book_call(TheCall, elapsed(begin, end));
            trace_log.call_returned(begin, end);
            return code;
        };
        const int result = metered(OwnerSink{TheCall}, timed, arguments...);
        if (trace_log.is_on) [[unlikely]] {
            trace_log.add_call(TheCall, begin, end);
        }
        if (end >= tally.deadline) [[unlikely]] {
            tally.on_deadline();
        }
        return result;
    }

private:
    static constexpr auto last = sizeof...(Parameters) - 1;
    static constexpr bool ends_in_request =
        last > 0 && std::is_same_v<Parameter<last>, MPI_Request*>;

    static int next(Parameters... arguments) {
        return reinterpret_cast<int (*)(Parameters...)>(next_call[index_of(TheCall)])(arguments...);
    }

    [[gnu::noinline]] static int untimed(Parameters... arguments) {
        if (!is_recording() || on_owner_thread() || inside_shared_call) {
            return next(arguments...);
        }
        const Raised inside(inside_shared_call);
        const int result = metered(SharedSink{TheCall}, next, arguments...);
        SharedSink::add(tally.shared.calls[index_of(TheCall)].calls, 1);
        tally.shared_used.store(true, std::memory_order_release);
        return result;
    }

    static int metered(auto sink, auto invoke, Parameters... arguments) {
        if constexpr (requires { Meter::after(sink, arguments...); }) {
            const int result = invoke(arguments...);
            if (result == MPI_SUCCESS) {
                forget_old_request(sink, arguments...);
                after(sink, arguments...);
            }
            return result;
        } else {
            return Meter::around(sink, invoke, arguments...);
        }
    }

    // A collective's arguments end in its root, if it has one, its communicator and its request.
    static void after(auto sink, Parameters... arguments) {
        if constexpr (decltype(sink)::on_owner_thread && requires { Meter::pattern; }) {
            const auto& booked = tally.own.calls[index_of(TheCall)].bytes;
            const auto before = booked;
            Meter::after(sink, arguments...);
            const auto all = std::tie(arguments...);
            constexpr auto comm = ends_in_request ? last - 1 : last;
            int root = 0;
            if constexpr (Meter::pattern == Pattern::from_root ||
                          Meter::pattern == Pattern::to_root) {
                root = std::get<comm - 1>(all);
            }
            const auto ticket = collective_ticket(Meter::pattern, std::get<comm>(all), root);
            if constexpr (ends_in_request) {
                note_start(ticket, booked - before, std::get<last>(all));
            } else {
                note_start(ticket, booked - before);
            }
        } else {
            Meter::after(sink, arguments...);
        }
    }

    // MPI uses handles again, and the request that last had this one may have ended out of our
    // sight: on another thread, or through PMPI.
    static void forget_old_request([[maybe_unused]] auto sink,
                                   [[maybe_unused]] Parameters... arguments) {
        // In MPICH, MPI_Request* is also the type of a pointer to a flag or a communicator. To
        // look one of those up is harmless, since each kind of handle has its own range.
        if constexpr (ends_in_request) {
            if (sink.on_owner_thread && !requests.empty()) {
                requests.erase(bits_of(*std::get<last>(std::tie(arguments...))));
            }
        }
    }
};

#define FOAMSCOPE_WRAPPER(name, meter_name)                                    \
    ::foamscope::intercept::Wrapper<::foamscope::intercept::Call::name,        \
                                    ::foamscope::intercept::meter::meter_name, \
                                    decltype(PMPI_##name)>

inline int wrap_abort(MPI_Comm comm, int code) {
    if (const auto on_abort = tally.on_abort.exchange(nullptr)) {
        on_abort();
    }
    return reinterpret_cast<decltype(&PMPI_Abort)>(next_abort)(comm, code);
}

}  // namespace foamscope::intercept
