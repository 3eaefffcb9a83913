// The four calls, along a group's trees.
#pragma once

#include "comm/collectives/collectives.h"
#include "comm/collectives/group.h"
#include "comm/collectives/payload.h"

namespace foamscope::collectives {

/// The arguments of any of them. A broadcast's buffer is `receive`; a barrier has no elements.
struct Operation {
    Call call = Call::barrier;
    const void* send = nullptr;
    void* receive = nullptr;
    Elements elements = {};
    MPI_Op op = MPI_OP_NULL;
    int root = 0;
    bool commutes = true;
};

int run_natively(const Native& native, const Operation& operation, MPI_Comm comm);

/// Collective. A reduction's elements must each fit a segment, and if it does not commute, the
/// tree must be in rank order. Throws MpiError or std::bad_alloc.
void run_on_tree(Group& group, Backend backend, const Operation& operation);

}  // namespace foamscope::collectives
