#include "mapping/hosts.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <tuple>

namespace foamscope::mapping {
namespace {

using Path = std::vector<std::uint32_t>;

struct HostPart {
    const char* name;
    std::uint32_t Core::*number;
    double apart;  ///< The distance of two slots that do not share it.
};

constexpr std::array<HostPart, 3> host_parts{
    {{"cache", &Core::cache, 2}, {"memory", &Core::memory, 4}, {"socket", &Core::socket, 10}}};
constexpr std::size_t host_level = host_parts.size();
constexpr double hosts_apart = 100;

// Finest first. Sub-NUMA clusters lie inside a cache, and a NUMA node may span sockets.
std::array<HostPart, 3> nesting_of(std::span<const Host> hosts) {
    const auto borders = [&](const HostPart& part) {
        std::size_t count = 0;
        for (const auto& host : hosts) {
            for (std::size_t slot = 1; slot < host.cores.size(); ++slot) {
                count +=
                    host.cores[slot].*part.number != host.cores[slot - 1].*part.number ? 1U : 0U;
            }
        }
        return count;
    };
    auto parts = host_parts;
    std::ranges::sort(parts, [&](const HostPart& one, const HostPart& other) {
        return std::pair(borders(other), one.apart) < std::pair(borders(one), other.apart);
    });
    return parts;
}

// Finds a host's groups under any of its spellings.
class SwitchIndex {
public:
    explicit SwitchIndex(const Switches& switches) : origin_(switches.origin) {
        for (const auto& entry : switches.groups) {
            names_.add(entry.first, entries_.size());
            entries_.push_back(&entry);
        }
    }

    [[nodiscard]] const Path& groups_of(const std::string& host) const {
        const auto found = names_.find(host);
        if (found.empty()) {
            throw std::runtime_error(origin_ + ": it does not list the host " + host);
        }
        const auto& first = *entries_[found[0]];
        const auto other = std::ranges::find_if(
            found, [&](std::size_t number) { return entries_[number]->second != first.second; });
        if (other != found.end()) {
            throw std::runtime_error(origin_ + ": the host " + host + " could be " + first.first +
                                     " or " + entries_[*other]->first);
        }
        return first.second;
    }

private:
    std::string origin_;
    HostIndex names_;
    std::vector<const std::pair<const std::string, Path>*> entries_;
};

// For each host its groups, outermost first, each numbered by the first host in it.
std::vector<Path> paths_of(const std::vector<Host>& hosts, const Switches& switches) {
    std::vector<Path> paths(hosts.size());
    const auto depth = switches.levels.size();
    if (depth == 0) {
        return paths;
    }
    const SwitchIndex index(switches);
    std::map<std::array<std::size_t, 3>, std::uint32_t> first_hosts;
    for (std::uint32_t host = 0; host < hosts.size(); ++host) {
        const auto& groups = index.groups_of(hosts[host].name);
        std::uint32_t above = 0;
        for (auto level = depth; level-- > 0;) {
            above = first_hosts.try_emplace({level, above, groups.at(level)}, host).first->second;
            paths[host].push_back(above);
        }
    }
    return paths;
}

void check_sizes(const std::vector<Host>& hosts, const Switches& switches) {
    std::size_t slots = 0;
    for (const auto& host : hosts) {
        slots += host.cores.size();
    }
    if (slots == 0 || slots > max_slots) {
        throw std::runtime_error("a machine has 1 to " + std::to_string(max_slots) +
                                 " slots, and these hosts have " + std::to_string(slots));
    }
    if (switches.levels.size() > max_switch_levels) {
        throw std::runtime_error(switches.origin + ": it has more than " +
                                 std::to_string(max_switch_levels) + " levels");
    }
}

std::size_t level_joining(const Core& one, const Core& other, std::span<const HostPart> nesting) {
    auto level = nesting.size();
    while (level > 0 && one.*nesting[level - 1].number == other.*nesting[level - 1].number) {
        --level;
    }
    return level;
}

std::size_t level_joining(const Path& one, const Path& other) {
    const auto unshared = one.end() - std::ranges::mismatch(one, other).in1;
    return host_level + 1 + static_cast<std::size_t>(unshared);
}

// `joints` has, for each slot but the first, the level at which it meets the one before.
std::vector<Level> levels_of(std::span<const std::size_t> joints, std::span<const HostPart> nesting,
                             const Switches& switches) {
    std::vector<std::string> names;
    for (const auto& part : nesting) {
        names.emplace_back(part.name);
    }
    names.emplace_back("host");
    names.insert(names.end(), switches.levels.begin(), switches.levels.end());
    names.emplace_back("machine");

    std::vector<Level> levels;
    double distance = 1;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (std::ranges::find(joints, index) != joints.end()) {
            Level level{names[index], distance, {0}};
            for (const auto joint : joints) {
                level.group.push_back(level.group.back() + (joint > index ? 1 : 0));
            }
            levels.push_back(std::move(level));
            distance *= 2;
        } else if (index <= host_level && !levels.empty()) {
            levels.back().name = names[index];
        }
        distance = std::max(distance, index < host_level ? nesting[index].apart : hosts_apart);
    }
    if (levels.empty()) {
        levels.push_back({"host", 1, {0}});
    }
    return levels;
}

}  // namespace

Machine machine_of(const std::vector<Host>& hosts, const Switches& switches) {
    check_sizes(hosts, switches);
    const auto paths = paths_of(hosts, switches);
    std::vector<std::uint32_t> order(hosts.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::sort(order, [&](std::uint32_t one, std::uint32_t other) {
        return std::tie(paths[one], one) < std::tie(paths[other], other);
    });

    Machine machine;
    std::vector<std::size_t> joints;
    for (const auto host : order) {
        const auto& cores = hosts[host].cores;
        const auto nesting = nesting_of({&hosts[host], 1});
        for (std::size_t slot = 0; slot < cores.size(); ++slot) {
            if (slot > 0) {
                joints.push_back(level_joining(cores[slot - 1], cores[slot], nesting));
            } else if (!machine.slots.empty()) {
                joints.push_back(level_joining(paths[machine.slots.back().host], paths[host]));
            }
            machine.slots.push_back({host, cores[slot].index, cores[slot].cpus});
        }
    }
    for (const auto& host : hosts) {
        machine.hosts.push_back(host.name);
    }
    machine.levels = levels_of(joints, nesting_of(hosts), switches);
    return machine;
}

void HostIndex::add(std::string_view name, std::size_t number) {
    numbers_.emplace(lower_case(name), number);
}

std::vector<std::size_t> HostIndex::find(std::string_view name) const {
    const auto lower = lower_case(name);
    for (auto end = lower.size(); end != 0 && end != std::string::npos;
         end = lower.rfind('.', end - 1)) {
        if (const auto found = numbers_.find(lower.substr(0, end)); found != numbers_.end()) {
            return {found->second};
        }
    }
    std::vector<std::size_t> longer;
    const auto start = lower + '.';
    for (auto entry = numbers_.lower_bound(start);
         entry != numbers_.end() && entry->first.starts_with(start); ++entry) {
        longer.push_back(entry->second);
    }
    return longer;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

}  // namespace foamscope::mapping
