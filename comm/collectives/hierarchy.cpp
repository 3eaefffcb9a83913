#include "comm/collectives/hierarchy.h"

#include <algorithm>
#include <numeric>

namespace foamscope::collectives {
namespace {

struct Partition {
    std::vector<std::uint32_t> lowest;  ///< For each rank, the lowest rank of its group.
    std::uint32_t groups = 0;
    bool is_in_host = false;
};

std::vector<std::uint32_t> rising(std::size_t count) {
    std::vector<std::uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0U);
    return numbers;
}

// Each group is a range of `by_slot`.
Partition partition_by(std::span<const std::uint32_t> by_slot, const auto& group_of) {
    Partition partition{std::vector<std::uint32_t>(by_slot.size())};
    for (auto begin = by_slot.begin(); begin != by_slot.end(); ++partition.groups) {
        const auto end = std::find_if(begin, by_slot.end(), [&](std::uint32_t rank) {
            return group_of(rank) != group_of(*begin);
        });
        const auto lowest = *std::min_element(begin, end);
        for (; begin != end; ++begin) {
            partition.lowest[*begin] = lowest;
        }
    }
    return partition;
}

// Innermost first: from single ranks to all of them, and each coarser than the one before.
std::vector<Partition> partitions_of(const mapping::Machine& machine,
                                     std::span<const std::uint32_t> slots, Backend backend) {
    auto by_slot = rising(slots.size());
    std::ranges::sort(by_slot, {}, [&](std::uint32_t rank) { return slots[rank]; });
    std::vector<Partition> all;
    all.push_back(partition_by(by_slot, [](std::uint32_t rank) { return rank; }));
    if (backend != Backend::binomial) {
        all.push_back(partition_by(
            by_slot, [&](std::uint32_t rank) { return machine.slots[slots[rank]].host; }));
    }
    const auto hosts = all.back().groups;
    if (backend == Backend::multilevel) {
        for (const auto& level : machine.levels) {
            all.push_back(partition_by(
                by_slot, [&](std::uint32_t rank) { return level.group[slots[rank]]; }));
        }
    }
    all.push_back(partition_by(by_slot, [](std::uint32_t) { return 0; }));

    // They are nested, so the number of groups orders them and tells which are the same.
    std::ranges::sort(all, std::greater{}, &Partition::groups);
    const auto same = [](const auto& left, const auto& right) {
        return left.groups == right.groups;
    };
    all.erase(std::unique(all.begin(), all.end(), same), all.end());
    for (auto& partition : all) {
        partition.is_in_host = partition.groups >= hosts;
    }
    return all;
}

Tier tier_between(const Partition& inner, const Partition& outer,
                  std::span<const std::uint32_t> ranks) {
    Tier tier{{}, outer.is_in_host};
    std::uint32_t members = 0;
    // A group's lowest rank comes first in it.
    for (const auto rank : ranks) {
        if (outer.lowest[rank] == rank) {
            tier.first.push_back(members);
        }
        members += inner.lowest[rank] == rank ? 1U : 0U;
    }
    tier.first.push_back(members);
    return tier;
}

}  // namespace

Hierarchy hierarchy_of(const mapping::Machine& machine, std::span<const std::uint32_t> slots,
                       Backend backend) {
    const auto partitions = partitions_of(machine, slots, backend);
    Hierarchy hierarchy{rising(slots.size()), std::vector<std::uint32_t>(slots.size()), {}};
    for (const auto& partition : partitions) {
        std::ranges::stable_sort(hierarchy.ranks, {},
                                 [&](std::uint32_t rank) { return partition.lowest[rank]; });
        if (partition.is_in_host) {
            hierarchy.hosts = partition.groups;
        }
    }
    for (std::uint32_t position = 0; position < slots.size(); ++position) {
        hierarchy.positions[hierarchy.ranks[position]] = position;
    }
    for (std::size_t index = 1; index < partitions.size(); ++index) {
        hierarchy.tiers.push_back(
            tier_between(partitions[index - 1], partitions[index], hierarchy.ranks));
    }
    hierarchy.is_in_rank_order = std::ranges::is_sorted(hierarchy.ranks);
    return hierarchy;
}

}  // namespace foamscope::collectives
