// Names any communicator, and translates its ranks to those of MPI_COMM_WORLD.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <type_traits>

namespace foamscope::intercept {

/// MPI handles are pointers in Open MPI and integers in MPICH.
template <typename Handle>
std::uintptr_t bits_of(Handle handle) {
    if constexpr (std::is_pointer_v<Handle>) {
        return reinterpret_cast<std::uintptr_t>(handle);
    } else {
        return static_cast<std::uintptr_t>(handle);
    }
}

template <typename Handle>
Handle handle_of(std::uintptr_t bits) {
    if constexpr (std::is_pointer_v<Handle>) {
        return reinterpret_cast<Handle>(bits);  // NOLINT(performance-no-int-to-ptr)
    } else {
        return static_cast<Handle>(bits);
    }
}

/// The world rank that a message to `rank` on `comm` goes to; negative outside the world.
/// Safe on any thread.
int look_up_world_rank(MPI_Comm comm, int rank);

/// How many of the communicators that were looked up have been freed out of the owner's sight.
std::uint64_t frees_on_other_threads();

// The rest goes through fixed caches, and is for the tally's owner only.

int cached_world_rank(MPI_Comm comm, int rank);

struct Communicator {
    /// The same on all members, with no communication; 0 for MPI_COMM_WORLD. Communicators of one
    /// group share it if they were made out of our sight.
    std::uint32_t id = 0;
    std::uint32_t members = 0;  ///< Of both groups, in an intercommunicator.
    int rank = 0;
    bool is_inter = false;
    bool has_world_ranks = false;
};

/// Valid until the next call.
const Communicator& cached_communicator(MPI_Comm comm);

/// Gives `comm`, which may be MPI_COMM_NULL, an id of its own.
void communicator_made(MPI_Comm comm);

}  // namespace foamscope::intercept
