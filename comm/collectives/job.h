// What start() sets up.
#pragma once

#include "comm/collectives/collectives.h"
#include "comm/collectives/communicator.h"

namespace foamscope::collectives {

struct Job {
    World world;
    Choices first_choices;
};

/// Null unless the trees are on. No destructor runs at exit, when MPI may be gone or still in use.
inline Job* job = nullptr;
inline Native next{};

}  // namespace foamscope::collectives
