// Translates the ranks of any communicator to ranks of MPI_COMM_WORLD.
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

/// The world rank that a message to `rank` on `comm` goes to; negative outside the world.
/// Safe on any thread.
int look_up_world_rank(MPI_Comm comm, int rank);

/// The same through a fixed cache, for the tally's owner only.
int cached_world_rank(MPI_Comm comm, int rank);

}  // namespace foamscope::intercept
