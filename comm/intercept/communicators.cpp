#include "comm/intercept/communicators.h"

#include <array>
#include <atomic>

#include "comm/intercept/requests.h"
#include "comm/intercept/tally.h"

namespace foamscope::intercept {
namespace {

struct CachedRank {
    std::uintptr_t comm;
    std::uint64_t epoch;
    int rank;
    int world_rank;
};

struct CachedCommunicator {
    std::uintptr_t comm;
    std::uint64_t epoch;
    Communicator known;
};

std::array<CachedRank, 1024> ranks;
std::array<CachedCommunicator, 64> communicators;

// A freed communicator's handle is used again, so freeing one outdates the whole cache.
std::atomic<std::uint64_t> epoch{1};

std::uint64_t mixed(std::uintptr_t handle) { return handle * 0x9E3779B97F4A7C15U >> 40U; }

std::atomic<std::uint64_t> frees_elsewhere{0};

// Set in the id of a communicator that shares it with no other.
constexpr std::uint32_t own_id = 2;

int on_comm_free(MPI_Comm comm, int /*key*/, void* value, void* /*state*/) {
    ++epoch;
    if (!on_owner_thread()) {
        ++frees_elsewhere;
        return MPI_SUCCESS;
    }
    requests.forget_communicator(bits_of(comm));
    if (const auto id = static_cast<std::uint32_t>(bits_of(value)); (id & own_id) != 0) {
        channels.forget(id);
    }
    return MPI_SUCCESS;
}

// Each communicator that we have seen has this attribute, which holds its id. Its deletion tells
// us that the communicator is freed, however that is done.
int id_key() {
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID) {
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &key, nullptr);
    }
    return key;
}

int translate(MPI_Comm comm, decltype(&PMPI_Comm_group) group_of, int rank) {
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    group_of(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    int world_rank = MPI_UNDEFINED;
    PMPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return world_rank == MPI_UNDEFINED ? -1 : world_rank;
}

// A few members stand for all, since translating each takes time in proportion to the world.
std::uint32_t signature(MPI_Comm comm, decltype(&PMPI_Comm_group) group_of, int size) {
    auto hash = static_cast<std::uint32_t>(size);
    for (const int rank : {0, 1 % size, size / 3, size / 2, size - 1}) {
        hash = hash * 0x9E3779B1U + static_cast<std::uint32_t>(translate(comm, group_of, rank));
    }
    return hash;
}

Communicator describe(MPI_Comm comm, bool is_new) {
    Communicator known;
    int is_inter = 0;
    int size = 0;
    int remote_size = 0;
    int relation = MPI_UNEQUAL;
    PMPI_Comm_test_inter(comm, &is_inter);
    PMPI_Comm_rank(comm, &known.rank);
    PMPI_Comm_size(comm, &size);
    PMPI_Comm_compare(comm, MPI_COMM_WORLD, &relation);
    if (is_inter != 0) {
        PMPI_Comm_remote_size(comm, &remote_size);
    }
    known.members = static_cast<std::uint32_t>(size + remote_size);
    known.is_inter = is_inter != 0;
    known.has_world_ranks = relation == MPI_IDENT || relation == MPI_CONGRUENT;
    if (comm == MPI_COMM_WORLD) {
        return known;
    }

    void* stored = nullptr;
    int seen = 0;
    PMPI_Comm_get_attr(comm, id_key(), &stored, &seen);
    known.id = static_cast<std::uint32_t>(bits_of(stored));
    if (seen == 0) {
        const auto group =
            signature(comm, PMPI_Comm_group, size) +
            (known.is_inter ? signature(comm, PMPI_Comm_remote_group, remote_size) : 0);
        // Communicators of one group are made in the same order on all of its ranks.
        const auto ordinal = is_new ? ++channels.count({group, 0, 0, Channel::Kind::creations}) : 0;
        known.id = static_cast<std::uint32_t>(Channel{group, ordinal}.hash()) << 2U | 1U |
                   (is_new ? own_id : 0);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never dereferenced.
        PMPI_Comm_set_attr(comm, id_key(), reinterpret_cast<void*>(std::uintptr_t{known.id}));
    }
    return known;
}

}  // namespace

int look_up_world_rank(MPI_Comm comm, int rank) {
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    return translate(comm, is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group, rank);
}

std::uint64_t frees_on_other_threads() { return frees_elsewhere.load(std::memory_order_relaxed); }

void communicator_made(MPI_Comm comm) {
    if (comm != MPI_COMM_NULL) {
        describe(comm, true);
    }
}

const Communicator& cached_communicator(MPI_Comm comm) {
    const auto handle = bits_of(comm);
    const auto now = epoch.load(std::memory_order_relaxed);
    auto& entry = communicators[mixed(handle) % communicators.size()];
    if (entry.comm != handle || entry.epoch != now) [[unlikely]] {
        entry = {handle, now, describe(comm, false)};
    }
    return entry.known;
}

int cached_world_rank(MPI_Comm comm, int rank) {
    if (cached_communicator(comm).has_world_ranks) {
        return rank;
    }
    const auto handle = bits_of(comm);
    const auto now = epoch.load(std::memory_order_relaxed);
    auto& entry = ranks[(mixed(handle) + static_cast<std::uint64_t>(rank)) % ranks.size()];
    if (entry.comm != handle || entry.rank != rank || entry.epoch != now) {
        entry = {handle, now, rank, look_up_world_rank(comm, rank)};
    }
    return entry.world_rank;
}

}  // namespace foamscope::intercept
