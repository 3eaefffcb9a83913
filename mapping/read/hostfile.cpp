// The hostfiles of Open MPI and Hydra, and the node files of Slurm, PBS, LSF and Grid Engine.
#include "mapping/read/file.h"
#include "mapping/read/formats.h"
#include "mapping/read/node_list.h"

namespace foamscope::mapping {
namespace {

using SlotCount = std::optional<std::uint32_t>;

std::uint32_t slots_in(std::string_view word, const Place& place) {
    return static_cast<std::uint32_t>(place.whole(word, "a number of slots", 0, max_slots));
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// Open MPI also takes the comments of C++. They become spaces, so that lines keep their numbers.
std::string without_comments(std::string_view text, const std::string& origin) {
    std::string code(text);
    for (auto at = code.find_first_of("#/"); at != std::string::npos;
         at = code.find_first_of("#/", at + 1)) {
        const bool is_block = code.compare(at, 2, "/*") == 0;
        if (!is_block && code[at] != '#' && code.compare(at, 2, "//") != 0) {
            continue;
        }
        const auto close = is_block ? code.find("*/", at + 2) : code.find('\n', at);
        if (is_block && close == std::string::npos) {
            const auto line = std::ranges::count(text.substr(0, at), '\n') + 1;
            Place{origin, static_cast<std::size_t>(line)}.fail("the comment is not closed");
        }
        for (const auto end = is_block ? close + 2 : std::min(close, code.size()); at < end; ++at) {
            code[at] = code[at] == '\n' ? '\n' : ' ';
        }
        --at;
    }
    return code;
}

// What follows the names on a line.
SlotCount slots_after(std::string_view rest, const Place& place) {
    if (!rest.empty() && rest[0] >= '0' && rest[0] <= '9') {
        Lines words(rest, place.origin);  // Grid Engine adds a queue and a binding.
        words.next();
        const auto count = slots_in(words.word(), place);
        if (!words.rest().empty() && words.rest().find('@') == std::string_view::npos) {
            place.fail_to_find("the end of the line", words.word());
        }
        return count;
    }
    SlotCount slots;
    SlotCount most;
    while (!rest.empty()) {
        auto [key, value] = take_setting(rest, place);
        std::ranges::replace(key, '-', '_');
        if (is_among(key, {"slots", "cpu", "count"})) {
            if (slots) {
                place.fail("the number of slots is given twice");
            }
            slots = slots_in(value, place);
        } else if (is_among(key, {"max_slots", "slots_max", "max_cpu", "cpu_max", "max_count",
                                  "count_max"})) {
            most = slots_in(value, place);
        } else if (!is_among(key, {"username", "user_name", "user", "port", "binding", "ifhn"})) {
            place.fail_to_find("slots=N or max_slots=N", key);
        }
    }
    if (slots && most && *most < *slots) {
        place.fail("max_slots is less than slots");
    }
    return slots ? slots : most;
}

// Hydra's "host:4" and Slurm's "host*4". An IPv6 address has more colons.
SlotCount take_count(std::string_view& item, const Place& place) {
    const auto mark = item.find(std::ranges::count(item, ':') == 1 ? ':' : '*');
    if (mark == std::string_view::npos) {
        return {};
    }
    const auto count = slots_in(item.substr(mark + 1), place);
    item = item.substr(0, mark);
    return count;
}

class Hostfile {
public:
    void read_line(std::string_view line, const Place& place) {
        std::vector<std::string_view> items;
        for (bool has_more = true; has_more && !line.empty();) {
            const auto before = line;
            const auto item = take_list_item(line);
            has_more = trimmed(before.substr(item.size())).starts_with(',');
            line = trimmed(line);
            if (!item.empty()) {
                items.push_back(item);
            }
        }
        const auto shared = slots_after(line, place);
        for (auto item : items) {
            const auto own = take_count(item, place);
            if (own && shared) {
                place.fail("the number of slots is given twice");
            }
            read_item(item, own ? own : shared, place);
        }
    }

    std::vector<HostEntry> finish(const std::string& origin) {
        std::erase_if(entries_, [&](const HostEntry& entry) {
            return entry.slots == 0U || !excluded_.find(entry.name).empty();
        });
        if (entries_.empty()) {
            Place{origin}.fail("it names no host with a slot");
        }
        return std::move(entries_);
    }

private:
    void read_item(std::string_view item, SlotCount slots, const Place& place) {
        const bool is_excluded = item.starts_with('^');
        const auto names =
            item.substr(std::max<std::size_t>(item.find('@') + 1, is_excluded ? 1 : 0));
        if (names.empty() || names.find_first_not_of("0123456789") == std::string_view::npos) {
            place.fail_to_find("a host name", item);
        }
        for (auto& name : lists_.hosts(names, place)) {
            if (is_excluded) {
                excluded_.add(name, 0);
            } else {
                add(std::move(name), slots, place);
            }
        }
    }

    void add(std::string name, SlotCount slots, const Place& place) {
        total_ += slots.value_or(1);
        const auto known = by_name_.find(name);
        if (known.size() > 1) {
            place.fail("the host " + name + " could be " + entries_[known[0]].name + " or " +
                       entries_[known[1]].name);
        }
        if (!known.empty()) {
            auto& entry = entries_[known[0]];
            entry.slots = entry.slots.value_or(1) + slots.value_or(1);
        } else {
            by_name_.add(name, entries_.size());
            entries_.push_back({std::move(name), slots});
        }
        if (total_ > max_slots || entries_.size() > max_hosts) {
            place.fail("there are more than " + std::to_string(max_hosts) + " hosts or " +
                       std::to_string(max_slots) + " slots");
        }
    }

    NameLists lists_;
    std::vector<HostEntry> entries_;
    HostIndex by_name_;
    HostIndex excluded_;
    std::size_t total_ = 0;
};

}  // namespace

std::vector<HostEntry> parse_hostfile(std::string_view text, const std::string& origin) {
    const auto code = without_comments(text, origin);
    Hostfile hostfile;
    for (Lines lines(code, origin); lines.next_filled();) {
        hostfile.read_line(lines.rest(), lines);
    }
    return hostfile.finish(origin);
}

std::vector<HostEntry> read_hostfile(const std::filesystem::path& file) {
    return parse_hostfile(read_text(file), file.string());
}

}  // namespace foamscope::mapping
