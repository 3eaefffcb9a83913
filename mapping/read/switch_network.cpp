#include "mapping/read/switch_network.h"

#include <numeric>

#include "mapping/read/formats.h"

namespace foamscope::mapping {
namespace {

using Indices = std::vector<std::uint32_t>;

// One is kept for hosts that hang on several switches.
constexpr std::size_t max_heights = max_switch_levels - 1;

std::vector<Indices> children_of(const std::vector<Switch>& all) {
    std::map<std::string_view, std::uint32_t> by_name;
    for (std::uint32_t index = 0; index < all.size(); ++index) {
        if (!by_name.emplace(all[index].name, index).second) {
            all[index].place.fail(shown(all[index].name) + " is defined twice");
        }
    }
    std::vector<Indices> children;
    for (const auto& parent : all) {
        auto& own = children.emplace_back();
        for (const auto& name : parent.children) {
            const auto found = by_name.find(name);
            if (found == by_name.end()) {
                parent.place.fail("the switch " + shown(name) + " is not defined");
            }
            own.push_back(found->second);
        }
    }
    return children;
}

class Heights {
public:
    Heights(const std::vector<Switch>& all, const std::vector<Indices>& children)
        : all_(all), children_(children), heights_(all.size(), unknown) {}

    /// 0 for a switch without children.
    std::size_t of(std::uint32_t index, std::size_t depth = 0) {
        auto& height = heights_[index];
        if (height == open) {
            all_[index].place.fail("the switch " + shown(all_[index].name) + " lies below itself");
        }
        if (height == unknown && depth < max_heights) {
            height = open;
            std::size_t above_children = 0;
            for (const auto child : children_[index]) {
                above_children = std::max(above_children, of(child, depth + 1) + 1);
            }
            height = above_children;
        }
        if (height >= max_heights) {
            all_[index].place.fail("there are more than " + std::to_string(max_heights) +
                                   " levels of switches");
        }
        return height;
    }

private:
    static constexpr std::size_t unknown = SIZE_MAX;
    static constexpr std::size_t open = SIZE_MAX - 1;

    const std::vector<Switch>& all_;
    const std::vector<Indices>& children_;
    std::vector<std::size_t> heights_;
};

class DisjointSets {
public:
    explicit DisjointSets(std::size_t size) : parents_(size) {
        std::iota(parents_.begin(), parents_.end(), 0U);
    }

    std::uint32_t find(std::uint32_t member) {
        while (parents_[member] != member) {
            parents_[member] = parents_[parents_[member]];
            member = parents_[member];
        }
        return member;
    }

    void join(std::uint32_t one, std::uint32_t other) {
        const auto root = find(other);
        parents_[find(one)] = root;
    }

private:
    Indices parents_;
};

// For each host, the switches that list it.
std::map<std::string, Indices> uplinks_of(const std::vector<Switch>& all) {
    std::map<std::string, Indices> uplinks;
    for (std::uint32_t index = 0; index < all.size(); ++index) {
        for (const auto& host : all[index].hosts) {
            auto& own = uplinks[lower_case(host)];
            if (own.empty() || own.back() != index) {
                own.push_back(index);
            }
        }
        if (uplinks.size() > max_hosts) {
            all[index].place.fail("there are more than " + std::to_string(max_hosts) + " hosts");
        }
    }
    return uplinks;
}

// For each level, the group of each bundle: of the hosts that have the same uplinks.
std::vector<Indices> group_bundles(const std::vector<Switch>& all,
                                   const std::map<Indices, std::uint32_t>& bundles) {
    auto members = children_of(all);
    Indices heights;
    Heights finder(all, members);
    for (std::uint32_t index = 0; index < all.size(); ++index) {
        heights.push_back(static_cast<std::uint32_t>(finder.of(index)));
    }
    const auto first_bundle = static_cast<std::uint32_t>(all.size());
    for (const auto& [uplinks, bundle] : bundles) {
        for (const auto uplink : uplinks) {
            members[uplink].push_back(first_bundle + bundle);
        }
    }
    DisjointSets sets(all.size() + bundles.size());
    std::vector<Indices> levels(std::ranges::max(heights) + 1);
    for (std::size_t level = 0; level < levels.size(); ++level) {
        for (std::uint32_t index = 0; index < all.size(); ++index) {
            if (heights[index] == level) {
                for (const auto member : members[index]) {
                    sets.join(member, index);
                }
            }
        }
        for (std::uint32_t bundle = 0; bundle < bundles.size(); ++bundle) {
            levels[level].push_back(sets.find(first_bundle + bundle));
        }
    }
    return levels;
}

}  // namespace

Switches nest_switches(const std::vector<Switch>& all, const std::string& kind,
                       const std::string& origin) {
    Switches switches{origin, {}, uplinks_of(all)};
    if (switches.groups.empty()) {
        Place{origin}.fail("it names no host");
    }
    std::map<Indices, std::uint32_t> bundles;
    for (const auto& [host, uplinks] : switches.groups) {
        bundles.try_emplace(uplinks, static_cast<std::uint32_t>(bundles.size()));
    }
    auto levels = group_bundles(all, bundles);
    // Where leaf switches overlap, the hosts that have all of theirs in common are nearer still.
    auto innermost = levels.front();
    std::ranges::sort(innermost);
    if (std::ranges::adjacent_find(innermost) != innermost.end()) {
        std::iota(innermost.begin(), innermost.end(), 0U);
        levels.insert(levels.begin(), innermost);
    }
    for (auto& [host, groups] : switches.groups) {
        const auto bundle = bundles.at(groups);
        groups.clear();
        for (const auto& level : levels) {
            groups.push_back(level[bundle]);
        }
    }
    switches.levels = level_names(kind, levels.size());
    return switches;
}

}  // namespace foamscope::mapping
