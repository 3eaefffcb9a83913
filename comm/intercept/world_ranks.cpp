#include "comm/intercept/world_ranks.h"

#include <array>
#include <atomic>

namespace foamscope::intercept {
namespace {

struct CachedRank {
    std::uintptr_t comm;
    std::uint64_t epoch;
    int rank;
    int world_rank;
};

std::array<CachedRank, 1024> cache;

// A freed communicator's handle is used again, so freeing one outdates the whole cache.
std::atomic<std::uint64_t> epoch{1};

int on_comm_free(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) {
    ++epoch;
    return MPI_SUCCESS;
}

// Marks `comm` with an attribute, whose deletion tells us that it is freed, however that is done.
// The attribute's value says whether its ranks are those of the world, which spares a search.
bool watch_and_compare(MPI_Comm comm) {
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID) {
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &key, nullptr);
    }
    void* same_as_world = nullptr;
    int watched = 0;
    PMPI_Comm_get_attr(comm, key, &same_as_world, &watched);
    if (watched == 0) {
        int relation = MPI_UNEQUAL;
        PMPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
        same_as_world = relation == MPI_CONGRUENT ? &key : nullptr;
        PMPI_Comm_set_attr(comm, key, same_as_world);
    }
    return same_as_world != nullptr;
}

}  // namespace

int look_up_world_rank(MPI_Comm comm, int rank) {
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    (is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    int world_rank = MPI_UNDEFINED;
    PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return world_rank == MPI_UNDEFINED ? -1 : world_rank;
}

int cached_world_rank(MPI_Comm comm, int rank) {
    const auto handle = bits_of(comm);
    const auto now = epoch.load(std::memory_order_relaxed);
    const auto mixed = (handle * 0x9E3779B97F4A7C15U >> 40U) + static_cast<std::uint64_t>(rank);
    auto& entry = cache[mixed % cache.size()];
    if (entry.comm != handle || entry.rank != rank || entry.epoch != now) {
        entry = {handle, now, rank,
                 watch_and_compare(comm) ? rank : look_up_world_rank(comm, rank)};
    }
    return entry.world_rank;
}

}  // namespace foamscope::intercept
