#include "cli/map/host_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/render/words.h"
#include "cli/flag.h"
#include "mapping/launchers/job.h"
#include "mapping/read/read.h"

namespace foamscope::cli::map {
namespace {

struct HwlocFile {
    std::vector<std::string> hosts;  ///< Empty if it was given without.
    std::string path;
};

std::vector<HwlocFile> hwloc_files(const MachineOptions& options) {
    std::vector<HwlocFile> files;
    for (const auto& value : options.hwloc) {
        std::error_code ignored;
        const auto equals = value.find('=');
        if (equals == std::string::npos || std::filesystem::exists(value, ignored)) {
            files.push_back({{}, value});
        } else {
            files.push_back({mapping::expand_node_list(value.substr(0, equals), "--hwloc"),
                             value.substr(equals + 1)});
        }
    }
    return files;
}

HostList list_of(const std::vector<std::string>& names) {
    HostList hosts;
    std::set<std::string> seen;
    for (const auto& name : names) {
        if (seen.insert(mapping::lower_case(name)).second) {
            hosts.push_back({name});
        }
    }
    return hosts;
}

std::vector<mapping::Core> fitted(std::vector<mapping::Core> cores, std::uint32_t count) {
    if (count <= cores.size()) {
        cores.resize(count);
        return cores;
    }
    std::vector<mapping::Core> slots;
    slots.reserve(count);
    for (std::size_t slot = 0; slot < count; ++slot) {
        slots.push_back(cores[slot * cores.size() / count]);
    }
    return slots;
}

void add_core_counts(HostList& hosts, const std::string& typed) {
    const Flag flag{"--cores", typed};
    const auto counts = flag.counts();
    if (counts.size() != 1 && counts.size() != hosts.size()) {
        flag.refuse(fmt::format("that counts {}, and the machine has {}",
                                analysis::counted(counts.size(), "host"), hosts.size()));
    }
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        hosts[host].core_count = counts[host % counts.size()];
    }
}

// Many hosts of many cores must be refused before they fill the memory.
void give_cores(ListedHost& host, const std::vector<mapping::Core>& cores, std::size_t& total) {
    total += cores.size();
    if (total > 4 * std::size_t{mapping::max_slots}) {
        throw std::runtime_error(fmt::format("a machine has at most {} slots", mapping::max_slots));
    }
    host.cores = cores;
}

void add_hwloc(HostList& hosts, const std::vector<HwlocFile>& files) {
    mapping::HostIndex index;
    for (std::size_t host = 0; host < hosts.size(); ++host) {
        index.add(hosts[host].name, host);
    }
    std::size_t total = 0;
    std::vector<std::vector<mapping::Core>> unnamed;
    for (const auto& file : files) {
        auto cores = mapping::read_hwloc_xml(file.path);
        for (const auto& name : file.hosts) {
            const auto found = index.find(name);
            if (found.size() != 1 || !hosts[found[0]].cores.empty()) {
                throw std::runtime_error(fmt::format(
                    "--hwloc: {} {}", name,
                    found.size() == 1 ? "has two files" : "is not one of the machine's hosts"));
            }
            give_cores(hosts[found[0]], cores, total);
        }
        if (file.hosts.empty()) {
            unnamed.push_back(std::move(cores));
        }
    }
    if (unnamed.size() > 1 && unnamed.size() != hosts.size()) {
        throw std::runtime_error(
            fmt::format("--hwloc: {} files for {}; give one for all, one for each, or HOST=FILE",
                        unnamed.size(), analysis::counted(hosts.size(), "host")));
    }
    for (std::size_t host = 0; !unnamed.empty() && host < hosts.size(); ++host) {
        if (hosts[host].cores.empty()) {
            give_cores(hosts[host], unnamed[host % unnamed.size()], total);
        }
    }
}

void add_recorded(ListedHost& host, const RecordedHosts& recorded, bool keeps_job_slots,
                  std::size_t& total) {
    const auto* used = recorded.find(host.name);
    if (used == nullptr || !host.cores.empty()) {
        return;
    }
    const auto had = used->cores.size();
    if (!keeps_job_slots || host.core_count || host.slots.value_or(had) != had) {
        give_cores(host, recorded.all_cores(host.name), total);
    }
    if (host.cores.empty() && host.size().value_or(had) == had) {
        host.cores = used->cores;
    }
}

}  // namespace

std::optional<std::uint32_t> ListedHost::size() const {
    if (slots || core_count) {
        return slots ? slots : core_count;
    }
    return cores.empty() ? std::nullopt : std::optional(static_cast<std::uint32_t>(cores.size()));
}

std::vector<mapping::Core> ListedHost::cores_for(std::uint32_t count) const {
    if (!cores.empty()) {
        return fitted(core_count ? fitted(cores, *core_count) : cores, count);
    }
    return fitted(alike_cores(std::min(core_count.value_or(count), count)), count);
}

HostList named_hosts(const MachineOptions& options, const RecordedHosts& recorded,
                     const mapping::Switches& switches) {
    if (options.hostfile) {
        HostList hosts;
        for (const auto& entry : mapping::read_hostfile(*options.hostfile)) {
            hosts.push_back({entry.name, entry.slots});
        }
        return hosts;
    }
    if (options.nodes) {
        return list_of(mapping::expand_node_list(*options.nodes, "--nodes"));
    }
    std::vector<std::string> names;
    for (const auto& file : hwloc_files(options)) {
        names.insert(names.end(), file.hosts.begin(), file.hosts.end());
    }
    if (options.has_shape() ||
        !std::ranges::all_of(names, [&](const auto& name) { return recorded.find(name); })) {
        return list_of(names);
    }
    names.clear();
    for (const auto& host : recorded.job().hosts) {
        names.push_back(host.name);
    }
    if (names.empty()) {
        for (const auto& entry : switches.groups) {
            names.push_back(entry.first);
        }
        std::ranges::sort(names, mapping::host_comes_before);
    }
    return list_of(names);
}

HostList implied_hosts(const MachineOptions& options, std::uint32_t ranks) {
    if (options.hwloc.size() > 1 || !options.cores) {
        return HostList(options.hwloc.size());
    }
    const auto counts = Flag{"--cores", *options.cores}.counts();
    return HostList(counts.size() > 1 ? counts.size() : (ranks + counts[0] - 1) / counts[0]);
}

void add_cores(HostList& hosts, const MachineOptions& options, const RecordedHosts& recorded,
               bool keeps_job_slots) {
    if (options.cores) {
        add_core_counts(hosts, *options.cores);
    }
    add_hwloc(hosts, hwloc_files(options));
    std::size_t total = 0;
    for (auto& host : hosts) {
        add_recorded(host, recorded, keeps_job_slots, total);
    }
}

}  // namespace foamscope::cli::map
