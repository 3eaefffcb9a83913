#include "comm/collectives/communicator.h"

#include <mutex>
#include <set>

namespace foamscope::collectives::registry {
namespace {

int attribute_key = MPI_KEYVAL_INVALID;
std::mutex registry_mutex;

// Never destroyed: a program may call MPI_Finalize from the destructor of a static object.
std::set<Communicator*>& known() {
    static auto* const all = new std::set<Communicator*>;
    return *all;
}

void drop_from_recent(const Communicator& communicator) {
    auto& entry = recent[place_of(communicator.handle)];
    if (entry.communicator == &communicator) {
        entry.handle = MPI_Comm{};
        entry.communicator = nullptr;
    }
}

// MPI calls this as the communicator is freed, before its handle can be used again.
int forget(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*state*/) {
    const std::unique_ptr<Communicator> communicator(static_cast<Communicator*>(value));
    const std::scoped_lock lock(registry_mutex);
    drop_from_recent(*communicator);
    known().erase(communicator.get());
    return MPI_SUCCESS;
}

Communicator* add(MPI_Comm comm, const Choices& first_choices) {
    auto made = std::make_unique<Communicator>();
    made->handle = comm;
    made->choices = first_choices;
    int is_inter = 0;
    check(PMPI_Comm_test_inter(comm, &is_inter));
    check(PMPI_Comm_rank(comm, &made->rank));
    check(PMPI_Comm_size(comm, &made->size));
    int world_size = 0;
    check(PMPI_Comm_size(MPI_COMM_WORLD, &world_size));
    made->reach = made->size == world_size ? ledger::Reach::world : ledger::Reach::part;
    if (is_inter != 0 || made->size == 1) {
        made->stay_native();
    }
    check(PMPI_Comm_set_attr(comm, attribute_key, made.get()));
    auto* const communicator = made.release();
    const std::scoped_lock lock(registry_mutex);
    known().insert(communicator);
    if (auto& entry = recent[place_of(comm)]; entry.communicator == nullptr) {
        entry.communicator = communicator;
        entry.handle = comm;
    }
    return communicator;
}

}  // namespace

void open() {
    known();
    check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &attribute_key, nullptr));
}

void close() noexcept {
    if (attribute_key == MPI_KEYVAL_INVALID) {
        return;
    }
    int is_finalized = 0;
    PMPI_Finalized(&is_finalized);
    if (is_finalized == 0) {
        PMPI_Comm_free_keyval(&attribute_key);
    }
    attribute_key = MPI_KEYVAL_INVALID;
    // The rest goes with each communicator, which the user may have freed while MPI still holds it.
    const std::scoped_lock lock(registry_mutex);
    for (auto* const communicator : known()) {
        drop_from_recent(*communicator);
        communicator->group.reset();
    }
}

Communicator& find(MPI_Comm comm, const Choices& first_choices) {
    if (auto* const communicator = find_quickly(comm)) {
        return *communicator;
    }
    Communicator* communicator = nullptr;
    int is_known = 0;
    check(PMPI_Comm_get_attr(comm, attribute_key, static_cast<void*>(&communicator), &is_known));
    return is_known != 0 ? *communicator : *add(comm, first_choices);
}

}  // namespace foamscope::collectives::registry
