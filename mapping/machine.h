// A machine as a tree: slots are its leaves, and each level joins the groups of the one below.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "mapping/fabric.h"

namespace foamscope::mapping {

inline constexpr std::uint32_t max_slots = 1U << 20U;
inline constexpr std::size_t max_levels = 16;

/// A place for one rank: as a rule, a core. Its members mean something only if hosts have names.
struct Slot {
    std::uint32_t host = 0;  ///< An index into Machine::hosts.
    std::uint32_t core = 0;  ///< hwloc's logical index on that host. Several slots may share it.
    /// The system's numbers of the core's hardware threads. Empty if they are not known.
    std::vector<std::uint32_t> cpus = {};

    bool operator==(const Slot&) const = default;
};

struct Level {
    std::string name;     ///< Of its groups: "cache", "socket", "host", "switch", "machine".
    double distance = 1;  ///< Between two slots that first share a group at this level.
    /// For each slot. It starts at 0 and rises by at most 1, and only where the level below does.
    std::vector<std::uint32_t> group;
};

struct Machine {
    std::vector<std::string> hosts;  ///< Empty for a machine that is only a shape.
    std::vector<Slot> slots;         ///< At least one.
    std::vector<Level> levels;       ///< Innermost first. At least one; the last has one group.

    /// If set, it joins the groups below the last level: their distance is that level's times the
    /// fabric's. `stations` gives each slot's vertex in it, which is the same within such a group,
    /// and differs between them.
    std::shared_ptr<const Fabric> fabric = {};
    std::vector<std::uint32_t> stations = {};

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(slots.size()); }

    /// The innermost level at which two slots share a group.
    [[nodiscard]] std::size_t level_between(std::uint32_t from, std::uint32_t to) const {
        std::size_t level = 0;
        while (levels[level].group[from] != levels[level].group[to]) {
            ++level;
        }
        return level;
    }

    /// The first slot of the group that holds `slot` at a level, and the one after its last.
    [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> group_around(std::uint32_t slot,
                                                                       std::size_t level) const;

    /// 0 within one slot.
    [[nodiscard]] double distance(std::uint32_t from, std::uint32_t to) const {
        if (from == to) {
            return 0;
        }
        const auto level = level_between(from, to);
        const bool crosses_fabric = fabric && level + 1 == levels.size();
        return levels[level].distance *
               (crosses_fabric ? fabric->distance(stations[from], stations[to]) : 1);
    }
};

/// For each rank, its slot.
using Placement = std::vector<std::uint32_t>;

/// `sizes[0]` slots to a group, `sizes[1]` of those to the next, and so on, with one distance for
/// each. Throws std::invalid_argument, in words for a user, if they do not fit or pass a limit.
Machine regular_machine(std::span<const std::uint32_t> sizes, std::span<const double> distances);

/// The machine with only these slots, which must rise and not be empty.
Machine restricted(const Machine& machine, std::span<const std::uint32_t> slots);

}  // namespace foamscope::mapping
