// The machine tree that a job's ranks make. Pure functions, with no MPI.
#pragma once

#include <span>
#include <vector>

#include "comm/topology/host.h"
#include "mapping/hosts.h"

namespace foamscope::topology {

/// The machine has exactly one slot for each rank, even where ranks share a core, so the placement
/// is a permutation. A rank shares a cache, a NUMA node or a socket with others only if its binding
/// lies within that part. The slots' `cpus` are empty.
struct Layout {
    mapping::Machine machine;
    mapping::Placement placement;
};

/// `hosts` has the cores of each host that `ranks` names; none if they are unknown. Throws as
/// mapping::machine_of does.
Layout layout_of(std::span<const Whereabouts> ranks, const std::vector<mapping::Host>& hosts,
                 const mapping::Switches& switches = {});

/// The layout of another communicator, with no communication: its rank i is `ranks[i]` of `whole`.
/// There must be at least one, and none twice.
Layout part_of(const Layout& whole, std::span<const int> ranks);

}  // namespace foamscope::topology
