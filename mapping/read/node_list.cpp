#include "mapping/read/node_list.h"

#include "mapping/read/read.h"

namespace foamscope::mapping {
namespace {

struct NumberRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::size_t width = 0;  ///< That of the first as written, to which Slurm pads them all.
};

// A pair of brackets with the text before it, and which of its numbers is next.
struct Wheel {
    std::string_view prefix;
    std::vector<NumberRange> ranges = {};
    std::size_t range = 0;
    std::uint64_t offset = 0;

    void print(std::string& name) const {
        const auto digits = std::to_string(ranges[range].first + offset);
        name += prefix;
        name.append(std::max(ranges[range].width, digits.size()) - digits.size(), '0');
        name += digits;
    }

    /// False when it has come round.
    bool turn() {
        if (ranges[range].first + offset++ < ranges[range].last) {
            return true;
        }
        offset = 0;
        range = (range + 1) % ranges.size();
        return range > 0;
    }
};

std::vector<NumberRange> parse_ranges(std::string_view text, const Place& place) {
    constexpr std::uint64_t largest = 999'999'999'999'999'999;
    std::vector<NumberRange> ranges;
    do {
        const auto both = trimmed(take_until(text, ','));
        const auto dash = both.find('-');
        const auto low = trimmed(both.substr(0, dash));
        const auto high = dash == std::string_view::npos ? low : trimmed(both.substr(dash + 1));
        const auto is_number = [](std::string_view word) {
            return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
        };
        if (!is_number(low) || !is_number(high)) {
            place.fail_to_find("a number or a range such as 1-4 between the brackets", both);
        }
        ranges.push_back({place.whole(low, "a number", 0, largest),
                          place.whole(high, "a number", 0, largest), low.size()});
        if (ranges.back().first > ranges.back().last) {
            place.fail("the range " + shown(both) + " runs backwards");
        }
    } while (!text.empty());
    return ranges;
}

// Leaves the text after the last bracket.
std::vector<Wheel> take_wheels(std::string_view& item, const Place& place) {
    const auto whole = item;
    std::vector<Wheel> wheels;
    for (auto open = item.find_first_of("[]"); open != std::string_view::npos;
         open = item.find_first_of("[]")) {
        const auto close = item.find_first_of("[]", open + 1);
        if (item[open] != '[' || close == std::string_view::npos || item[close] != ']') {
            place.fail("the brackets of " + shown(whole) + " do not pair up");
        }
        wheels.push_back(
            {item.substr(0, open), parse_ranges(item.substr(open + 1, close - open - 1), place)});
        item.remove_prefix(close + 1);
        if (wheels.size() > NameLists::longest_name) {
            place.fail(shown(whole) + " has too many brackets");
        }
    }
    return wheels;
}

// Such a name is safe in every launcher's file, and is no option. Colons are for IPv6.
bool is_host_name(std::string_view name) {
    const auto fits = [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
               letter == '.' || letter == '-' || letter == '_' || letter == ':';
    };
    return std::ranges::all_of(lower_case(name), fits) && name[0] != '-' && name[0] != '.' &&
           std::ranges::count(name, ':') != 1;
}

}  // namespace

std::string_view take_list_item(std::string_view& list) {
    std::size_t end = 0;
    for (bool is_inside = false;
         end < list.size() && (is_inside || (list[end] != ',' && !is_blank(list[end]))); ++end) {
        is_inside = list[end] == '[' || (is_inside && list[end] != ']');
    }
    const auto item = list.substr(0, end);
    list.remove_prefix(std::min(end + 1, list.size()));
    return item;
}

void NameLists::expand(std::string_view item, const Place& place, std::vector<std::string>& names) {
    auto wheels = take_wheels(item, place);
    for (bool has_more = true; has_more;) {
        std::string name;
        for (const auto& wheel : wheels) {
            wheel.print(name);
        }
        name += item;
        if (name.size() > longest_name) {
            place.fail("the name " + shown(name) + " is longer than 255 characters");
        }
        if (names.size() == max_hosts) {
            place.fail("the list has more than " + std::to_string(max_hosts) + " names");
        }
        bytes_ += name.size();
        if (++names_ > max_names || bytes_ > max_bytes) {
            place.fail("the lists make more than " + std::to_string(max_names) +
                       " names, or 32 MiB of them");
        }
        names.push_back(std::move(name));
        has_more = false;
        for (auto wheel = wheels.rbegin(); wheel != wheels.rend() && !has_more; ++wheel) {
            has_more = wheel->turn();
        }
    }
}

std::vector<std::string> NameLists::names(std::string_view list, const Place& place) {
    std::vector<std::string> found;
    while (!list.empty()) {
        if (const auto item = take_list_item(list); !item.empty()) {
            expand(item, place, found);
        }
    }
    return found;
}

std::vector<std::string> NameLists::hosts(std::string_view list, const Place& place) {
    auto found = names(list, place);
    for (const auto& name : found) {
        if (!is_host_name(name)) {
            place.fail_to_find("a host name", name);
        }
    }
    return found;
}

std::vector<std::string> expand_node_list(std::string_view list, const std::string& origin) {
    const Place place{origin};
    auto hosts = NameLists().hosts(list, place);
    if (hosts.empty()) {
        place.fail("it names no host");
    }
    return hosts;
}

}  // namespace foamscope::mapping
