#include "mapping/machine.h"

#include <algorithm>
#include <stdexcept>

namespace foamscope::mapping {

std::pair<std::uint32_t, std::uint32_t> Machine::group_around(std::uint32_t slot,
                                                              std::size_t level) const {
    const auto& group = levels[level].group;
    const auto [first, end] = std::equal_range(group.begin(), group.end(), group[slot]);
    return {first - group.begin(), end - group.begin()};
}

Machine regular_machine(std::span<const std::uint32_t> sizes, std::span<const double> distances) {
    if (sizes.empty() || sizes.size() > max_levels) {
        throw std::invalid_argument("a hierarchy has 1 to " + std::to_string(max_levels) +
                                    " levels");
    }
    if (distances.size() != sizes.size()) {
        throw std::invalid_argument("a hierarchy of " + std::to_string(sizes.size()) +
                                    " levels needs as many distances, not " +
                                    std::to_string(distances.size()));
    }
    std::uint32_t count = 1;
    for (const auto size : sizes) {
        if (size == 0 || size > max_slots / count) {
            throw std::invalid_argument("a hierarchy has 1 to " + std::to_string(max_slots) +
                                        " slots");
        }
        count *= size;
    }
    Machine machine;
    machine.slots.resize(count);
    std::uint32_t width = 1;
    for (std::size_t index = 0; index < sizes.size(); ++index) {
        if (!(distances[index] >= 0 && distances[index] <= max_weight)) {
            throw std::invalid_argument("a distance is a number from 0 to 1e30");
        }
        width *= sizes[index];
        Level level{"level " + std::to_string(index + 1), distances[index], {}};
        level.group.reserve(count);
        for (std::uint32_t slot = 0; slot < count; ++slot) {
            level.group.push_back(slot / width);
        }
        machine.levels.push_back(std::move(level));
    }
    return machine;
}

Machine restricted(const Machine& machine, std::span<const std::uint32_t> slots) {
    Machine part{machine.hosts, {}, {}, machine.fabric};
    for (const auto slot : slots) {
        part.slots.push_back(machine.slots[slot]);
        if (machine.fabric) {
            part.stations.push_back(machine.stations[slot]);
        }
    }
    for (const auto& whole : machine.levels) {
        Level level{whole.name, whole.distance, {0}};
        for (std::size_t index = 1; index < slots.size(); ++index) {
            const bool is_new = whole.group[slots[index]] != whole.group[slots[index - 1]];
            level.group.push_back(level.group.back() + (is_new ? 1 : 0));
        }
        part.levels.push_back(std::move(level));
    }
    return part;
}

}  // namespace foamscope::mapping
