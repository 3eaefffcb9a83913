// The counters that the wrappers add to and the monitor drains. Free of mpi.h.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <span>

#include "comm/intercept/calls.h"

namespace foamscope::intercept {

inline constexpr std::size_t size_buckets = 33;

struct CallCounters {
    std::uint64_t calls = 0;
    std::uint64_t ticks = 0;
    std::uint64_t messages = 0;  ///< The sum of `sizes`.
    std::uint64_t bytes = 0;
    std::array<std::uint64_t, size_buckets> sizes{};  ///< By the size's significant bits.
};

struct PeerCounters {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
};

struct Traffic {
    std::array<CallCounters, call_count> calls{};
    std::span<PeerCounters> peers;  ///< By rank in MPI_COMM_WORLD.
};

/// Totals that only grow; a span's share is the difference between two copies.
struct Totals {
    std::uint64_t mpi_ticks = 0;
    std::uint64_t mpi_calls = 0;
    std::uint64_t io_ticks = 0;
};

/// One thread, the owner, is timed and uses plain counters. Calls of other threads overlap its
/// time, so they are only counted, in `shared`, through std::atomic_ref.
struct Tally {
    std::atomic<pthread_t> owner{};  ///< Zero while nothing is recorded.
    bool busy = false;               ///< The owner is inside a measured call.
    Totals totals;

    /// After the owner's first MPI call that ends at or past `deadline`, `on_deadline` is called.
    std::uint64_t deadline = std::numeric_limits<std::uint64_t>::max();
    void (*on_deadline)() = nullptr;
    /// Called, on any thread, before MPI_Abort.
    std::atomic<void (*)()> on_abort{};

    Traffic own;
    Traffic shared;
    std::atomic<bool> shared_used{};
};

extern constinit Tally tally;

/// Makes the calling thread the owner, with empty traffic counters.
void start_tally(std::size_t world_size);

void stop_tally();

inline bool is_recording() { return tally.owner.load(std::memory_order_acquire) != pthread_t{}; }

inline bool on_owner_thread() {
    return tally.owner.load(std::memory_order_relaxed) == pthread_self();
}

/// Holds a flag up for a scope, so that calls made from inside a measured call, by MPI or by
/// another tool, are not counted again.
class Raised {
public:
    explicit Raised(bool& flag) : flag_(flag), before_(flag) { flag_ = true; }
    ~Raised() { flag_ = before_; }
    Raised(const Raised&) = delete;
    Raised& operator=(const Raised&) = delete;

private:
    bool& flag_;
    bool before_;
};

inline void book_call(Call call, std::uint64_t ticks) {
    auto& counters = tally.own.calls[index_of(call)];
    ++counters.calls;
    counters.ticks += ticks;
    ++tally.totals.mpi_calls;
    tally.totals.mpi_ticks += ticks;
}

}  // namespace foamscope::intercept
