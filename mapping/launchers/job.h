// What a launcher is asked to start.
#pragma once

#include <string>
#include <vector>

#include "mapping/machine.h"

namespace foamscope::mapping {

struct Job {
    /// Its slots give hosts and cores, even if the hosts have no names.
    const Machine& machine;
    const Placement& placement;
    std::string file;  ///< As the command is to name it.

    [[nodiscard]] std::uint32_t ranks() const {
        return static_cast<std::uint32_t>(placement.size());
    }
    [[nodiscard]] const Slot& slot_of(std::uint32_t rank) const {
        return machine.slots[placement[rank]];
    }

    /// Throws std::runtime_error if there is no name, or a launcher would read it as more than one.
    [[nodiscard]] const std::string& host_name(std::uint32_t host) const;
    /// The rising ranks of each host that has any, in the order of the hosts' first ranks.
    [[nodiscard]] std::vector<std::vector<std::uint32_t>> ranks_by_host() const;
    [[nodiscard]] bool shares_cores() const;
    [[nodiscard]] bool knows_cpus() const;
};

std::string joined_numbers(const std::vector<std::uint32_t>& numbers, char separator);

/// The order of Slurm's node lists, in which n2 comes before n10.
bool host_comes_before(const std::string& first, const std::string& second);

}  // namespace foamscope::mapping
