// Our own description of a network: on each line a path such as "east/rack1", and its hosts.
#include "mapping/read/formats.h"
#include "mapping/read/node_list.h"

namespace foamscope::mapping {
namespace {

// Numbers each group by its name and the group above it.
class SiteGroups {
public:
    /// Outermost first.
    std::vector<std::uint32_t> along(std::string_view path, const Place& place) {
        std::vector<std::uint32_t> groups;
        for (auto rest = path; !rest.empty();) {
            if (const auto name = take_until(rest, '/'); !name.empty()) {
                groups.push_back(number(groups.empty() ? 0 : groups.back(), name));
            }
            if (groups.size() > max_switch_levels) {
                place.fail("the path has more than " + std::to_string(max_switch_levels) +
                           " levels");
            }
        }
        if (groups.empty() || path.find_first_of("[],=") != std::string_view::npos) {
            place.fail_to_find("a path such as east/rack1", path);
        }
        return groups;
    }

    std::uint32_t number(std::uint32_t above, std::string_view name) {
        const auto next = static_cast<std::uint32_t>(numbers_.size() + 1);
        return numbers_.try_emplace({above, lower_case(name)}, next).first->second;
    }

private:
    std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> numbers_;
};

}  // namespace

Switches parse_site_file(std::string_view text, const std::string& origin) {
    Switches switches{origin, {}, {}};
    SiteGroups groups;
    NameLists lists;
    std::size_t depth = 0;
    for (Lines lines(text, origin, "#"); lines.next_filled();) {
        auto path = lines.word();
        path.remove_suffix(path.ends_with(':') ? 1 : 0);
        const auto along = groups.along(path, lines);
        depth = std::max(depth, along.size());
        const auto hosts = lists.hosts(lines.rest(), lines);
        if (hosts.empty()) {
            lines.fail("expected a path and its hosts, as in 'east/rack1 n[01-16]', found only " +
                       shown(path));
        }
        for (const auto& host : hosts) {
            if (switches.groups.try_emplace(lower_case(host), along).first->second != along) {
                lines.fail("the host " + host + " is already in another group");
            }
        }
        if (switches.groups.size() > max_hosts) {
            lines.fail("there are more than " + std::to_string(max_hosts) + " hosts");
        }
    }
    if (depth == 0) {
        Place{origin}.fail("it names no host");
    }
    for (auto& [host, along] : switches.groups) {
        // The hosts of a short path stay together at the levels that it leaves out.
        while (along.size() < depth) {
            along.push_back(groups.number(along.back(), {}));
        }
        std::ranges::reverse(along);
    }
    switches.levels = level_names("switch", depth);
    if (depth > 1) {
        switches.levels.back() = "site";
    }
    return switches;
}

}  // namespace foamscope::mapping
