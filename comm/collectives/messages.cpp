#include "comm/collectives/messages.h"

#include <sched.h>

namespace foamscope::collectives {
namespace {

// Not every MPI yields, or knows when cores are shared. With nobody else to run, a yield returns
// within a few polls' time.
void yield_now_and_then(unsigned turn) {
    constexpr unsigned polls_per_yield = 16;
    if (turn % polls_per_yield == polls_per_yield - 1) {
        sched_yield();
    }
}

void relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

}  // namespace

bool on_all_ranks(bool condition, MPI_Comm comm) {
    int holds = condition ? 1 : 0;
    check(PMPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_MIN, comm));
    return holds != 0;
}

void Wire::idle(unsigned turn) const {
    // About a microsecond, in which a partner that is on time has answered.
    constexpr unsigned spins = 32;
    if (turn < spins) {
        relax();
        return;
    }
    // No message has tag 0, and a probe that finds nothing drives MPI's progress.
    int found = 0;
    check(PMPI_Iprobe(MPI_ANY_SOURCE, 0, comm, &found, MPI_STATUS_IGNORE));
    yield_now_and_then(turn);
}

void Wire::wait(MPI_Request& request) const {
    if (is_simulated) {
        check(PMPI_Wait(&request, MPI_STATUS_IGNORE));
        return;
    }
    int is_done = 0;
    for (unsigned turn = 0;; ++turn) {
        check(PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
        if (is_done != 0) {
            return;
        }
        yield_now_and_then(turn);
    }
}

void Window::send(ConstBytes data, Address to) {
    make_room();
    check(PMPI_Isend(data.data(), static_cast<int>(data.size()), MPI_BYTE, to.world_rank, to.tag,
                     wire_.comm, &requests_[started_ % window]));
    ++started_;
}

void Window::receive(Bytes data, Address from) {
    make_room();
    check(PMPI_Irecv(data.data(), static_cast<int>(data.size()), MPI_BYTE, from.world_rank,
                     from.tag, wire_.comm, &requests_[started_ % window]));
    ++started_;
}

void Window::abandon() noexcept {
    for (; finished_ < started_; ++finished_) {
        auto& request = requests_[finished_ % window];
        if (request != MPI_REQUEST_NULL) {
            PMPI_Cancel(&request);
            PMPI_Request_free(&request);
        }
    }
}

}  // namespace foamscope::collectives
