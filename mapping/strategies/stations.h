// The groups of slots that a fabric joins.
#pragma once

#include "mapping/machine.h"

namespace foamscope::mapping {

struct Station {
    std::uint32_t vertex = 0;  ///< In the fabric.
    std::uint32_t first_slot = 0;
    std::uint32_t slots = 0;
};

/// In the order of their slots. The machine must have a fabric.
inline std::vector<Station> stations_of(const Machine& machine) {
    std::vector<Station> stations;
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        if (slot == 0 || machine.stations[slot] != machine.stations[slot - 1]) {
            stations.push_back({machine.stations[slot], slot, 0});
        }
        ++stations.back().slots;
    }
    return stations;
}

}  // namespace foamscope::mapping
