#include "cli/map/recorded.h"

#include <algorithm>

#include "mapping/read/read.h"

namespace foamscope::cli::map {
namespace {

// Gives one host's ranks its slots, so that none is used twice before all are used once.
void seat_ranks(const analysis::Job& job, std::vector<std::uint32_t> ranks,
                const mapping::Machine& machine, const std::vector<std::uint32_t>& slots,
                mapping::Placement& placement) {
    while (!ranks.empty()) {
        std::multimap<std::uint32_t, std::uint32_t> vacant;
        for (const auto slot : slots) {
            vacant.emplace(machine.slots[slot].core, slot);
        }
        for (const bool needs_own_core : {true, false}) {
            std::vector<std::uint32_t> waiting;
            for (const auto rank : ranks) {
                const auto core = job.machine.slots[job.present[rank]].core;
                const auto seat = needs_own_core ? vacant.lower_bound(core) : vacant.begin();
                if (seat == vacant.end() || (needs_own_core && seat->first != core)) {
                    waiting.push_back(rank);
                    continue;
                }
                placement[rank] = seat->second;
                vacant.erase(seat);
            }
            ranks = std::move(waiting);
        }
    }
}

}  // namespace

std::vector<mapping::Core> alike_cores(std::uint32_t count) {
    std::vector<mapping::Core> cores(count);
    for (std::uint32_t index = 0; index < count; ++index) {
        cores[index].index = index;
    }
    return cores;
}

RecordedHosts::RecordedHosts(const analysis::Profile& profile, analysis::Job job)
    : profile_(&profile), job_(std::move(job)) {
    for (std::size_t host = 0; host < job_.hosts.size(); ++host) {
        index_.add(job_.hosts[host].name, host);
    }
}

const mapping::Host* RecordedHosts::find(const std::string& name) const {
    const auto found = index_.find(name);
    return found.size() == 1 ? &job_.hosts[found[0]] : nullptr;
}

std::vector<mapping::Core> RecordedHosts::all_cores(const std::string& name) const {
    const auto* host = find(name);
    if (host == nullptr || !profile_->hosts.contains(host->name)) {
        return {};
    }
    const auto& facts = profile_->hosts.at(host->name);
    // The job has CPUs only where the topology could be read.
    if (!host->cores.front().cpus.empty()) {
        return mapping::parse_hwloc_xml(facts.at("topology_xml"), host->name);
    }
    const auto count = analysis::number_fact(facts, "cores").value_or(0);
    return alike_cores(count <= mapping::max_slots ? static_cast<std::uint32_t>(count) : 0);
}

std::optional<mapping::Placement> RecordedHosts::placement_on(
    const mapping::Machine& machine) const {
    if (job_.present.empty() || machine.hosts.empty()) {
        return std::nullopt;
    }
    std::vector<std::vector<std::uint32_t>> ranks(job_.hosts.size());
    for (std::uint32_t rank = 0; rank < job_.present.size(); ++rank) {
        ranks[job_.machine.slots[job_.present[rank]].host].push_back(rank);
    }
    std::vector<const mapping::Host*> recorded;
    recorded.reserve(machine.hosts.size());
    for (const auto& name : machine.hosts) {
        recorded.push_back(find(name));
    }
    std::vector<std::vector<std::uint32_t>> slots(ranks.size());
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        if (const auto* host = recorded[machine.slots[slot].host]) {
            slots[static_cast<std::size_t>(host - job_.hosts.data())].push_back(slot);
        }
    }

    const auto ranks_to_a_slot = (job_.present.size() + machine.size() - 1) / machine.size();
    mapping::Placement placement(job_.present.size());
    for (std::size_t host = 0; host < ranks.size(); ++host) {
        if (ranks[host].size() > slots[host].size() * ranks_to_a_slot) {
            return std::nullopt;
        }
        seat_ranks(job_, ranks[host], machine, slots[host], placement);
    }
    return placement;
}

}  // namespace foamscope::cli::map
