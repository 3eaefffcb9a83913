// Named hosts, their cores and the switches above them, and the Machine that they make.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mapping/machine.h"

namespace foamscope::mapping {

inline constexpr std::uint32_t max_hosts = 1U << 18U;
/// What three levels inside a host, the host and the machine leave.
inline constexpr std::size_t max_switch_levels = max_levels - 5;

struct Core {
    std::uint32_t index = 0;               ///< hwloc's logical index.
    std::vector<std::uint32_t> cpus = {};  ///< As in Slot.
    /// Cores of one host that have the same number share that part.
    std::uint32_t socket = 0;
    std::uint32_t memory = 0;  ///< The NUMA node.
    std::uint32_t cache = 0;   ///< The outermost.
};

struct Host {
    std::string name;
    std::vector<Core> cores;  ///< One for each slot, by index. A core may stand several times.
};

/// What lies above the hosts. Without any, all hosts are equally far apart.
struct Switches {
    std::string origin;               ///< The file, for messages.
    std::vector<std::string> levels;  ///< Their names, innermost first: "switch", "site".
    /// For each host, its group at each level.
    std::map<std::string, std::vector<std::uint32_t>> groups;
};

/// Hosts keep their order, but that those under one switch are brought together; Machine::hosts is
/// in the order given. A host's slots keep their order. A level that joins nothing is left out.
/// Distances are the usual ones for each kind of level. Throws std::runtime_error, in words for a
/// user, for no slots, too many, or a host that `switches` has levels for and does not know.
///
/// Where a cache, a NUMA node, a socket or the host hold the same slots, their one level has the
/// last of these names. Names are looked up in `switches` as by HostIndex.
Machine machine_of(const std::vector<Host>& hosts, const Switches& switches = {});

/// Finds a name among many, in any letter case, and with or without a domain: "n1" is
/// "N1.example.org", but "n1.a" is not "n1.b".
class HostIndex {
public:
    /// A name that is there already, in any letter case, keeps its number.
    void add(std::string_view name, std::size_t number);
    /// The number of the name itself, or else of its longest short form, or else those of all its
    /// forms with a domain.
    [[nodiscard]] std::vector<std::size_t> find(std::string_view name) const;

private:
    std::map<std::string, std::size_t> numbers_;
};

/// Of ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace foamscope::mapping
