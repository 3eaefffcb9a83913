// The mapper runs as a program of its own. It links Scotch, of which the user's program may have
// loaded another build under the same name; and whatever befalls it cannot end that program.
#pragma once

#include <string>
#include <vector>

#include "comm/topology/layout.h"

namespace foamscope::reorder {

/// The program reads this, packed, from its standard input. It writes back `placed` and a slot for
/// each vertex, or `failed` and the cause.
struct Task {
    static constexpr char placed = 'P';
    static constexpr char failed = 'F';

    std::vector<mapping::Edge> edges;
    topology::Layout layout;  ///< With a slot for each vertex.
};

void members(auto& parcel, Task& task) { parcel(task.edges, task.layout); }

/// A permutation of the slots. Throws std::runtime_error.
mapping::Placement run_mapper(const std::string& program, Task& task);

}  // namespace foamscope::reorder
