// Broadcast, reduce, allreduce and barrier along trees that follow the machine.
#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "comm/collectives/backend.h"
#include "mapping/machine.h"

namespace foamscope::collectives {

/// What serves the calls that the trees do not: MPI itself, or the next tool.
struct Native {
    decltype(&PMPI_Bcast) bcast = &PMPI_Bcast;
    decltype(&PMPI_Reduce) reduce = &PMPI_Reduce;
    decltype(&PMPI_Allreduce) allreduce = &PMPI_Allreduce;
    decltype(&PMPI_Barrier) barrier = &PMPI_Barrier;
};

struct Settings {
    Mode mode = Mode::off;
    Native native = {};
    /// For SimGrid, which sees neither shared memory nor the time spent polling: use neither.
    bool is_simulated = false;
    /// `auto` starts a round of a trial only if all of them then cost at most this much of the time
    /// since start().
    unsigned trial_percent = 2;
};

/// Collective on MPI_COMM_WORLD, while no thread is in one of the four calls. `placement` has a
/// slot of `machine` for each world rank, and both are the same on all ranks; a rank that could not
/// find them passes an empty placement. Returns nothing, or on every rank the reason why all calls
/// will go to native MPI. It sets served() and trials() back to nothing.
std::string start(const Settings& settings, const mapping::Machine& machine,
                  const mapping::Placement& placement) noexcept;

/// Sends all further calls to native MPI and frees what was set up. It does not communicate, but
/// all ranks must call it between the same two collective calls. Harmless without start(), and
/// after MPI_Finalize. Nothing depends on its being called.
void stop() noexcept;

// Between start() and stop(), all ranks and threads must make all such calls through these.
int bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm);
int reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root,
           MPI_Comm comm);
int allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
              MPI_Comm comm);
int barrier(MPI_Comm comm);

/// This rank's calls from start() to now, or to stop(). Safe on any thread.
std::uint64_t served(Call call, Backend backend) noexcept;

/// Set by each call that a tree serves, on any thread, for a monitor to read and reset.
inline std::atomic<Backend> last_tree = Backend::native;

/// What `auto` measured for one call and size class. Times are the slowest rank's, for one call.
struct Trial {
    Call call = Call::bcast;
    std::uint64_t min_bytes = 0;  ///< The size class, with both ends.
    std::uint64_t max_bytes = 0;
    /// A floating-point reduction, whose bits depend on the order. `auto` times these, so that a
    /// report can say what `tree` would gain, but never lets timing choose: they stay native.
    bool order_matters = false;
    std::uint32_t ranks = 0;           ///< Of the communicator.
    Backend chosen = Backend::native;  ///< `best_tree`, or native.
    Backend best_tree = Backend::multilevel;
    bool tree_is_faster = false;  ///< By a margin, and in nearly every round.
    std::uint64_t native_ns = 0;
    std::uint64_t tree_ns = 0;
    std::uint64_t cost_ns = 0;  ///< What the timing added to this rank's calls, in all.
    /// This rank's calls of the class, on communicators of all ranks, or else on those of fewer.
    std::uint64_t native_calls = 0;
    std::uint64_t tree_calls = 0;
};

/// For each class that was timed, the latest trial on this rank's largest communicator, or the
/// latest there in which a tree was chosen. There are fewer than 200. Safe on any thread, and after
/// stop().
std::vector<Trial> trials();

}  // namespace foamscope::collectives
