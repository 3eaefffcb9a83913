// What we remember of each of the user's communicators, and how it is found.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "comm/collectives/contest.h"
#include "comm/collectives/group.h"
#include "comm/collectives/ledger.h"
#include "comm/collectives/predefined.h"

namespace foamscope::collectives {

/// The same on all ranks, since they make the same calls in the same order.
struct Choice {
    std::uint32_t calls_left = 0;  ///< Then `auto` makes a round of a trial.
    Backend backend = Backend::native;
    std::uint8_t refusals = 0;  ///< The rounds of this trial that a rank could not afford.
};
using Choices = std::array<Choice, SizeClass::count>;

struct OpenTrial {
    std::optional<Contest> contest;
    std::uint64_t round_cost_ns = 0;     ///< Of the last round. The rest is of the present one.
    std::size_t turn = Contest::native;  ///< Native MPI goes first.
    Contest::Times times{};
    std::uint64_t bytes = 0;
    std::uint64_t overhead_ns = 0;
};

/// Made with no communication. MPI allows only one collective call on it at a time, so it needs
/// no lock.
struct Communicator {
    void stay_native() {
        is_native = true;
        choices.fill({UINT32_MAX, Backend::native});
    }

    /// Collective. Sets the group up if need be, and stays native if that fails.
    bool has_group(const World& world) {
        if (!group) {
            group = Group::make(world, handle);
        }
        if (!group) {
            stay_native();
        }
        return !is_native;
    }

    MPI_Comm handle = MPI_COMM_NULL;
    ledger::Reach reach = ledger::Reach::part;
    int rank = 0;
    int size = 0;
    bool is_native = false;  ///< For good.
    Choices choices;
    std::unique_ptr<Group> group = {};  ///< Set up when a tree is first wanted.
    std::array<std::unique_ptr<OpenTrial>, SizeClass::count> trials = {};
};

namespace registry {

struct Entry {
    std::atomic<MPI_Comm> handle;
    std::atomic<Communicator*> communicator;
};
/// Quicker than MPI's attributes. An entry is kept until its communicator is freed, so it never
/// changes under a thread that has found its own handle there.
inline std::array<Entry, 256> recent{};

inline Communicator* find_quickly(MPI_Comm comm) {
    const auto& entry = recent[place_of(comm)];
    return entry.handle.load(std::memory_order_acquire) == comm
               ? entry.communicator.load(std::memory_order_relaxed)
               : nullptr;
}

/// Throws MpiError.
void open();
/// Frees all groups.
void close() noexcept;
/// Adds `comm`, with these choices, if it is new. Throws MpiError or std::bad_alloc.
Communicator& find(MPI_Comm comm, const Choices& first_choices);

}  // namespace registry
}  // namespace foamscope::collectives
