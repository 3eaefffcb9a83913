#include "analysis/render/cost.h"

#include <algorithm>

namespace foamscope::analysis {
namespace {

std::uint64_t cores_of(const Profile& profile) {
    std::map<std::string, std::uint64_t> ranks_by_host;
    for (const auto& [number, rank] : profile.ranks) {
        ++ranks_by_host[fact(rank.facts, "host").value_or("")];
    }
    std::uint64_t cores = 0;
    for (const auto& [name, ranks] : ranks_by_host) {
        const auto host = profile.hosts.find(name);
        const auto threads =
            host == profile.hosts.end() ? 0 : number_fact(host->second, "threads").value_or(0);
        cores += threads == 0 ? ranks : std::min(ranks, threads);
    }
    return cores;
}

}  // namespace

std::optional<Cost> cost_of(const Diagnosis& diagnosis) {
    const auto& overview = diagnosis.overview;
    if (!overview.wall_s) {
        return std::nullopt;
    }
    Cost cost{cores_of(diagnosis.profile), *overview.wall_s + overview.startup_s.value_or(0)};
    const auto& found = diagnosis.findings.found;
    const bool starts_slowly = std::any_of(found.begin(), found.end(), [](const auto& finding) {
        return finding.id == "startup-cost";
    });
    cost.judged_s = starts_slowly ? cost.run_s : *overview.wall_s;
    const auto core_hours = [&](double seconds) {
        return static_cast<double>(cost.cores) * std::min(seconds, cost.run_s) / 3600;
    };
    cost.used_h = core_hours(cost.run_s);
    cost.mpi_h = core_hours(overview.time.value_or(Times()).mpi_s);
    cost.avoidable_h = core_hours(diagnosis.findings.gain_s);
    return cost;
}

}  // namespace foamscope::analysis
