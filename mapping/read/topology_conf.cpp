// Slurm's topology.conf, and what `scontrol show topology` prints of a tree.
#include <bit>
#include <list>

#include "mapping/read/file.h"
#include "mapping/read/formats.h"
#include "mapping/read/node_list.h"
#include "mapping/read/switch_network.h"

namespace foamscope::mapping {
namespace {

namespace fs = std::filesystem;

// This line and those that a backslash joins to it.
std::string continued_line(Lines& lines) {
    std::string joined(lines.rest());
    while (joined.ends_with('\\')) {
        joined.pop_back();
        if (!lines.next()) {
            break;
        }
        // Spaces at a line's start part words, as they do for Slurm, unless a list goes on.
        joined += lines.is_indented() && !joined.ends_with(',') ? " " : "";
        joined += lines.rest();
    }
    return joined;
}

class TopologyConf {
public:
    explicit TopologyConf(std::optional<fs::path> folder) : folder_(std::move(folder)) {}

    void read(std::string_view text, std::string_view origin) {
        for (Lines lines(text, origin, "#"); lines.next_filled();) {
            const Place place{origin, lines.line};
            const auto line = continued_line(lines);
            Lines words(line, origin);
            words.next();
            if (lower_case(words.word()) == "include") {
                include(words.rest(), place);
            } else if (!trimmed(line).empty()) {
                read_settings(trimmed(line), place);
            }
        }
    }

    Switches finish(const std::string& origin) {
        auto switches = nest_switches(all_, kind_, origin);
        if (kind_ == "block") {
            add_larger_blocks(switches);
        }
        return switches;
    }

private:
    void include(std::string_view name, const Place& place) {
        constexpr std::size_t max_includes = 64;
        if (!folder_ || name.empty()) {
            place.fail("Include needs a file");
        }
        if (included_.size() == max_includes) {
            place.fail("Include comes more than 64 times; does a file include itself?");
        }
        const auto& file = included_.emplace_back((*folder_ / name).string());
        std::string text;
        try {
            text = text_of(read_bytes(file, max_text_bytes / max_includes), file);
        } catch (const ReadError& error) {
            place.fail(error.what());
        }
        read(text, file);
    }

    void read_settings(std::string_view line, const Place& place) {
        const auto written = line.substr(0, line.find('='));
        const auto first = take_setting(line, place);
        if (first.key == "blocksizes") {
            read_block_sizes(first.value, place);
            return;
        }
        if (first.key != "switchname" && first.key != "blockname" && first.key != "ringname") {
            place.fail_to_find("SwitchName, BlockName, BlockSizes, RingName or Include", written);
        }
        const auto kind = first.key.substr(0, first.key.size() - std::string_view("name").size());
        if (!all_.empty() && kind != kind_) {
            place.fail("a " + kind + " cannot follow a " + kind_ + " in one file");
        }
        if (first.value.empty() || first.value.find('=') != std::string_view::npos) {
            place.fail("the " + kind + " has no name");
        }
        if (all_.size() == max_hosts) {
            place.fail("there are more than " + std::to_string(max_hosts) + " such lines");
        }
        kind_ = kind;
        all_.push_back({std::string(first.value), place});
        while (!line.empty()) {
            read_member(line, all_.back());
        }
    }

    void read_member(std::string_view& line, Switch& owner) {
        const auto [key, value] = take_setting(line, owner.place);
        const bool is_nodes = key == "nodes";
        if (is_nodes || (key == "switches" && kind_ == "switch")) {
            auto& members = is_nodes ? owner.hosts : owner.children;
            if (!members.empty()) {
                owner.place.fail("the key " + shown(key) + " comes twice");
            }
            if (value != "(null)") {
                members =
                    is_nodes ? lists_.hosts(value, owner.place) : lists_.names(value, owner.place);
            }
        } else if (key != "linkspeed" && key != "level") {
            owner.place.fail_to_find(kind_ == "switch" ? "Nodes, Switches or LinkSpeed" : "Nodes",
                                     key);
        }
    }

    void read_block_sizes(std::string_view list, const Place& place) {
        block_sizes_.clear();
        while (!list.empty()) {
            const auto size = place.whole(take_until(list, ','), "a block size", 1, max_hosts);
            const auto before = block_sizes_.empty() ? 0 : block_sizes_.back();
            if (before > 0 &&
                (size == before || size % before != 0 || !std::has_single_bit(size / before))) {
                place.fail("each block size must be the one before times 2, 4, 8 or so on");
            }
            block_sizes_.push_back(size);
        }
        if (block_sizes_.size() > max_switch_levels) {
            place.fail("there are more than " + std::to_string(max_switch_levels) + " block sizes");
        }
    }

    // Each further size joins blocks that follow each other in the file.
    void add_larger_blocks(Switches& switches) const {
        for (std::uint32_t block = 0; block < all_.size(); ++block) {
            for (const auto& host : all_[block].hosts) {
                auto& groups = switches.groups.at(lower_case(host));
                groups.assign(1, block);
                for (std::size_t level = 1; level < block_sizes_.size(); ++level) {
                    groups.push_back(
                        static_cast<std::uint32_t>(block * block_sizes_[0] / block_sizes_[level]));
                }
            }
        }
        switches.levels = level_names(kind_, std::max<std::size_t>(block_sizes_.size(), 1));
    }

    std::optional<fs::path> folder_;
    std::list<std::string> included_;  ///< Places point into these.
    NameLists lists_;
    std::string kind_;
    std::vector<Switch> all_;
    std::vector<std::uint64_t> block_sizes_;
};

}  // namespace

Switches parse_topology_conf(std::string_view text, const std::string& origin,
                             const std::optional<fs::path>& folder) {
    TopologyConf conf(folder);
    conf.read(text, origin);
    return conf.finish(origin);
}

}  // namespace foamscope::mapping
