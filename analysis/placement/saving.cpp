#include "analysis/placement/saving.h"

#include <fmt/core.h>

#include "analysis/findings/numbers.h"
#include "analysis/findings/phrases.h"
#include "analysis/findings/placement.h"
#include "analysis/placement/prices.h"
#include "analysis/render/words.h"

namespace foamscope::analysis {
namespace {

// Less than this is lost in the difference between two runs of one job.
constexpr double noticeable_share = 0.02;

// The run cannot be shorter than its busiest rank's work. Where ranks take turns on a core, one
// that waits for its turn seems to transfer, so neither can it be shorter than their work on those
// cores.
double least_wall_s(const Profile& profile) {
    rules::Spread busy;
    double cores = 0;
    for (const auto& [number, rank] : profile.ranks) {
        const auto& usage = rank.usage;
        busy.add(usage.time.compute_s + usage.time.io_s);
        cores += 1 - rules::ratio(rules::preempted_time(usage), usage.wall_s);
    }
    return std::max(busy.most, rules::ratio(busy.sum, cores));
}

double between_hosts_time(const Diagnosis& diagnosis, const Crossing& now) {
    const double wall_s = diagnosis.overview.wall_s.value_or(0);
    const double found_s = diagnosis.waits && has_priced_traces(diagnosis)
                               ? diagnosis.waits->between_hosts_share * wall_s
                               : now.weight / diagnosis.profile.rank_count;
    return std::max(std::min(found_s, wall_s - least_wall_s(diagnosis.profile)), 0.0);
}

}  // namespace

Crossing crossing_of(const mapping::Graph& traffic, const mapping::Machine& machine,
                     const mapping::Placement& placement) {
    Crossing crossing;
    std::vector<double> links(machine.hosts.size());
    double all = 0;
    for (std::uint32_t rank = 0; rank < traffic.size(); ++rank) {
        const auto slot = placement.at(rank);
        const auto host = machine.slots.at(slot).host;
        for (const auto& arc : traffic.arcs(rank)) {
            const auto other = placement.at(arc.to);
            all += arc.weight / 2;
            if (machine.slots.at(other).host != host) {
                crossing.weight += arc.weight / 2;
                links.at(host) += arc.weight * machine.distance(slot, other);
                crossing.busiest_link = std::max(crossing.busiest_link, links[host]);
            }
        }
    }
    crossing.share = rules::ratio(crossing.weight, all);
    return crossing;
}

Saving saving_of(const Diagnosis& diagnosis, const Job& job, const mapping::Placement& placement) {
    if (job.hosts.size() < 2) {
        return {0, 0, "All ranks ran on one host, so no time went into transfer between hosts."};
    }
    const auto traffic = graph_of(diagnosis.profile, prices_of(diagnosis)).graph;
    const auto now = crossing_of(traffic, job.machine, job.present);
    const double wall_s = diagnosis.overview.wall_s.value_or(0);
    Saving saving;
    saving.between_hosts_s = between_hosts_time(diagnosis, now);
    saving.basis = fmt::format(
        "Messages between hosts cost {} ({} of the run), {}.", duration(saving.between_hosts_s),
        rules::share(saving.between_hosts_s, wall_s),
        has_priced_traces(diagnosis)
            ? "by a replay of the traces with shared memory in their place"
            : "as their share of the exchanges' measured time, since there are no traces of them");
    if (saving.between_hosts_s < noticeable_share * wall_s || now.busiest_link <= 0) {
        saving.basis += " No placement would save a time that could be measured.";
        return saving;
    }
    const double left =
        crossing_of(traffic, job.machine, placement).busiest_link / now.busiest_link;
    saving.time_s = saving.between_hosts_s * (1 - left);
    saving.basis += fmt::format(
        " That is taken to go with the load on the busiest host's link, which would be {} of what "
        "it was.",
        rules::share(left, 1));
    return saving;
}

}  // namespace foamscope::analysis
