// Ranks that the system may move from core to core.
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// A move costs the refilling of a few megabytes of cache.
constexpr double move_s = 0.5e-3;
// A rank that has left its memory behind on another socket computes about this much longer.
constexpr double remote_memory_share = 0.1;

}  // namespace

void unbound_ranks(Review& review) {
    const auto& profile = review.profile;
    Proposal proposal("unbound-ranks", job_owners, Reach::everything);
    Spread moves;
    Spread preempted;
    bool has_far_memory = false;
    for (const auto& host : review.hosts) {
        for (const auto number : host.unbound) {
            const auto& usage = profile.ranks.at(number).usage;
            proposal.ranks.push_back(number);
            moves.add(static_cast<double>(usage.cpu_migrations.value_or(0)));
            preempted.add(preempted_time(usage));
            has_far_memory |= host.memory_nodes > 1 && usage.cpu_migrations != 0U;
        }
    }
    if (profile.rank_count < 2 || proposal.ranks.empty() ||
        (review.found("oversubscribed") != nullptr && review.cores_were_shared())) {
        return;
    }
    std::ranges::sort(proposal.ranks);
    const auto& first = profile.ranks.at(proposal.ranks.front());
    // Time off the core that another rule has named is not counted again.
    const bool is_named = review.found("oversubscribed") != nullptr ||
                          review.found("slow-rank", "cause", "shared-core") != nullptr;
    const double preempted_s = is_named ? 0 : preempted.most;
    proposal.title = "The parts of the run are not tied to their cores, and may be moved around.";
    proposal.action = "Start the run so that each part keeps its core.";
    proposal.evidence = fmt::format("No core is set aside for {}: rank {} may use CPUs {}.",
                                    rank_list(proposal.ranks), proposal.ranks.front(),
                                    text_of(first.facts, "cpus"));
    if (first.usage.cpu_migrations) {
        proposal.evidence +=
            fmt::format(" Moves between CPUs: {}. The worst-hit rank was kept off the CPU for {}.",
                        whole_number(moves.sum), review.cost(preempted.most));
    }
    proposal.change = launch(profile, profile.rank_count, binding_flags(profile));
    proposal.advice = fmt::format(
        "Bind each rank to a core: {}, or `srun --cpu-bind=cores`. Two jobs that share a host "
        "must be bound to different cores.",
        backquoted(proposal.change.text));
    proposal.gain_s = preempted_s + moves.most * move_s +
                      (has_far_memory ? remote_memory_share * review.balance.work.most : 0);
    proposal.basis = fmt::format(
        "The worst-hit rank's time off the CPU, and an assumed 0.5 ms for each of its moves{}.",
        has_far_memory ? " and 10% of its computing for memory on another socket" : "");
    proposal.at_least = Severity::low;
    proposal.at_most = Severity::medium;
    if (proposal.gain_s < review.wall_s / 20) {
        proposal.roles = {Role::hpc};
    } else if (review.is_short()) {
        proposal.doubt = "In so short a run, that loss may be chance.";
    }
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
