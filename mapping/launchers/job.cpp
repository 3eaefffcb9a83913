#include "mapping/launchers/job.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

namespace foamscope::mapping {
namespace {

bool begins_host_name(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
}

bool is_in_host_name(char letter) {
    return begins_host_name(letter) || letter == '-' || letter == '.';
}

}  // namespace

const std::string& Job::host_name(std::uint32_t host) const {
    constexpr std::size_t longest = 255;
    if (machine.hosts.empty()) {
        throw std::runtime_error(
            "this launcher needs the hosts' names; give them with --hostfile or --nodes");
    }
    const auto& name = machine.hosts[host];
    if (name.empty() || name.size() > longest || !begins_host_name(name[0]) ||
        !std::ranges::all_of(name, is_in_host_name)) {
        auto shown = name.substr(0, 60);
        std::ranges::replace(shown, '\n', '?');
        throw std::runtime_error("the host name \"" + shown +
                                 "\" cannot stand in a launcher's file, which takes letters, "
                                 "digits, \"_\", \"-\" and \".\"; name the hosts with --nodes");
    }
    return name;
}

std::vector<std::vector<std::uint32_t>> Job::ranks_by_host() const {
    std::map<std::uint32_t, std::size_t> order;
    std::vector<std::vector<std::uint32_t>> lists;
    for (std::uint32_t rank = 0; rank < ranks(); ++rank) {
        const auto index = order.try_emplace(slot_of(rank).host, order.size()).first->second;
        lists.resize(order.size());
        lists[index].push_back(rank);
    }
    return lists;
}

bool Job::shares_cores() const {
    std::set<std::pair<std::uint32_t, std::uint32_t>> taken;
    return !std::ranges::all_of(placement, [&](std::uint32_t slot) {
        return taken.emplace(machine.slots[slot].host, machine.slots[slot].core).second;
    });
}

bool Job::knows_cpus() const {
    return std::ranges::none_of(
        placement, [&](std::uint32_t slot) { return machine.slots[slot].cpus.empty(); });
}

std::string joined_numbers(const std::vector<std::uint32_t>& numbers, char separator) {
    std::string text;
    for (const auto number : numbers) {
        text.append(text.empty() ? 0 : 1, separator).append(std::to_string(number));
    }
    return text;
}

bool host_comes_before(const std::string& first, const std::string& second) {
    const auto key = [](std::string_view name) {
        const auto stem = name.find_last_not_of("0123456789") + 1;
        return std::tuple(name.substr(0, stem), name.size(), name);
    };
    return key(first) < key(second);
}

}  // namespace foamscope::mapping
