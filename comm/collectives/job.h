// What start() sets up.
#pragma once

#include <chrono>

#include "comm/collectives/collectives.h"
#include "comm/collectives/communicator.h"
#include "comm/collectives/operations.h"

namespace foamscope::collectives {

struct Job {
    World world;
    Choices first_choices;
    std::uint64_t start_ns = 0;
    unsigned trial_percent = 0;
};

inline std::uint64_t now_ns() {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(now.count());
}

/// Null unless the trees are on. No destructor runs at exit, when MPI may be gone or still in use.
inline Job* job = nullptr;
inline Native next{};

/// Counts the call, and has native MPI or one of the communicator's trees make it.
inline int serve_by(Communicator& communicator, SizeClass size_class, Backend backend,
                    const Operation& operation) {
    ledger::count(size_class, communicator.reach, backend);
    if (backend == Backend::native) {
        return run_natively(next, operation, communicator.handle);
    }
    last_tree.store(backend, std::memory_order_relaxed);
    run_on_tree(*communicator.group, backend, operation);
    return MPI_SUCCESS;
}

}  // namespace foamscope::collectives
