#include "analysis/log/header.h"

#include <algorithm>
#include <charconv>

namespace foamscope::analysis::logs {
namespace {

constexpr std::size_t longest_value = 1000;
constexpr std::size_t longest_host_name = 255;

std::string_view unquoted(std::string_view text) {
    return text.size() >= 2 && text.front() == '"' && text.back() == '"'
               ? text.substr(1, text.size() - 2)
               : text;
}

}  // namespace

void HeaderReader::add(const line::Header& entry) {
    const auto [key, value] = entry;
    run.has_beginning = true;
    lists_hosts_ = key == "Hosts" || key == "Slaves";
    if (!lists_hosts_) {
        run.header[std::string(key)] = unquoted(value).substr(0, longest_value);
        return;
    }
    run.hosts.clear();
    if (const auto master = fact(run.header, "Host"); master && key == "Slaves") {
        run.hosts[*master] = 1;
    }
    add_hosts(value);
}

void HeaderReader::add(std::string_view text) {
    lists_hosts_ &=
        !text.starts_with("Pstream") && !text.starts_with("Roots") && !text.starts_with("Create ");
    if (lists_hosts_) {
        add_hosts(text);
    } else if (text.starts_with("commsType")) {
        run.header["commsType"] = text.substr(text.rfind(' ') + 1, longest_value);
    }
}

// "(node 16)", or any number of "node.PID".
void HeaderReader::add_hosts(std::string_view text) {
    const auto count_in = [&](std::string_view name, std::uint32_t ranks) {
        run.hosts[std::string(name.substr(0, longest_host_name))] += ranks;
    };
    const auto space = text.find(' ');
    std::uint32_t ranks = 0;
    if (text.starts_with('(') && space != std::string_view::npos &&
        std::from_chars(text.data() + space + 1, text.data() + text.size(), ranks).ec ==
            std::errc()) {
        count_in(text.substr(1, space - 1), ranks);
        return;
    }
    while (!text.empty()) {
        const auto word = text.substr(0, text.find_first_of("() \""));
        if (const auto dot = word.rfind('.'); dot != std::string_view::npos) {
            count_in(word.substr(0, dot), 1);
        }
        text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
}

}  // namespace foamscope::analysis::logs
