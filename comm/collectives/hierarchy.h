// The ranks of a communicator in nested groups. Pure functions, with no MPI.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "comm/collectives/backend.h"
#include "mapping/machine.h"

namespace foamscope::collectives {

/// One level of groups. Their members are the groups of the tier below, or else positions.
struct Tier {
    std::vector<std::uint32_t> first;  ///< Each group's first member, and then the end.
    bool is_in_host = false;           ///< Each group is a host, or a part of one.

    bool operator==(const Tier&) const = default;
};

/// Ranks stand in a row in which each group is a range. The members of a group are in the order of
/// their lowest ranks, so the row depends on who shares what, and not on the names of hosts.
struct Hierarchy {
    std::vector<std::uint32_t> ranks;      ///< For each position.
    std::vector<std::uint32_t> positions;  ///< For each rank.
    std::vector<Tier> tiers;               ///< Innermost first. Each joins something.
    std::uint32_t hosts = 0;               ///< As far as it knows: to binomial, each rank is one.
    bool is_in_rank_order = false;

    bool operator==(const Hierarchy&) const = default;
};

/// `slots` has a slot for each rank, and is not empty. Multilevel knows all levels of the machine,
/// two-level only its hosts, and binomial nothing. Takes O(levels · n log n) for n ranks.
Hierarchy hierarchy_of(const mapping::Machine& machine, std::span<const std::uint32_t> slots,
                       Backend backend);

}  // namespace foamscope::collectives
