// Some ranks take longer over the same work: their core is shared, or their hardware is slower.
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

using format::ScopeKind;

// Cache effects and boundary patches make ranks of equal size differ by up to a tenth.
constexpr double least_slowness = 1.15;

// The hosts of these ranks, and whether the ranks are all that those hosts have.
std::pair<std::vector<std::string>, bool> hosts_with(const Review& review,
                                                     const std::vector<std::uint32_t>& ranks) {
    std::vector<std::string> names;
    bool are_whole = review.hosts.size() > 1;
    for (const auto& host : review.hosts) {
        const auto hit = static_cast<std::size_t>(std::ranges::count_if(
            host.ranks, [&](auto number) { return std::ranges::binary_search(ranks, number); }));
        if (hit > 0) {
            names.push_back(shell_word(host.name));
            are_whole &= 4 * hit >= 3 * host.ranks.size();
        }
    }
    return {names, are_whole && !names.empty()};
}

// Says where the ranks ran, and how to keep away from there.
void locate(const Review& review, Proposal& proposal) {
    const auto [hosts, are_whole] = hosts_with(review, proposal.ranks);
    const auto& facts = review.profile.ranks.at(proposal.ranks.front()).facts;
    std::string excluded;
    for (const auto& host : hosts) {
        excluded += (excluded.empty() ? "" : ",") + host;
    }
    proposal.details["host"] = excluded;
    proposal.details["extent"] = are_whole ? "host" : "core";
    proposal.evidence += are_whole
                             ? fmt::format(" They are the ranks of {}.", name_list(hosts))
                             : fmt::format(" Rank {} ran on {}, CPU {}.", proposal.ranks.front(),
                                           text_of(facts, "host"), text_of(facts, "cpus"));
    if (review.hosts.size() > 1 && !hosts.empty()) {
        proposal.change = {"launcher", "sbatch --exclude=" + excluded};
        proposal.advice = fmt::format(
            "Leave out {}: {} under Slurm, or remove it from the host file. Have it checked with "
            "{}.",
            name_list(hosts), backquoted(proposal.change.text),
            backquoted("ps -eo pcpu,psr,user,comm --sort=-pcpu | head; grep MHz /proc/cpuinfo"));
    } else {
        proposal.change = {"command line",
                           "ps -eo pcpu,psr,user,comm --sort=-pcpu | head; grep MHz /proc/cpuinfo"};
        proposal.advice = fmt::format(
            "During the run, see what else runs on that CPU, and how fast it is: {}. If the "
            "processor has slower efficiency cores, use no more ranks than it has fast ones.",
            backquoted(proposal.change.text));
    }
}

bool report_shared_cores(Review& review) {
    Proposal proposal("slow-rank", job_owners, Reach::everything);
    proposal.ranks = starved_ranks(review.profile);
    if (proposal.ranks.empty()) {
        return false;
    }
    const auto lost = spread_of(proposal.ranks, [&](std::uint32_t number) {
        return preempted_time(review.profile.ranks.at(number).usage);
    });
    proposal.details["cause"] = "shared-core";
    proposal.title = "Another program was using one of the run's cores, and the rest waited.";
    proposal.action = "Stop that program, or run where no other does.";
    proposal.evidence = fmt::format("The system kept {} off the CPU for up to {}.",
                                    rank_list(proposal.ranks), review.cost(lost.most));
    locate(review, proposal);
    proposal.gain_s = lost.most;
    proposal.basis = "The time that the worst-hit rank was ready to run but off its CPU.";
    review.allow_for_chance(proposal, 0.25);
    return review.add(std::move(proposal));
}

// All ranks make the same iterations, so a linear solver's time for each cell and face is a
// benchmark of the core. No model, parcel or reaction comes into it.
double solver_pace(const RankWork& rank) {
    const auto& usage = rank.rank->usage;
    const double faces = ratio(usage.internal_faces.value_or(0) + usage.processor_faces.value_or(0),
                               usage.cells.value_or(0));
    return ratio(rank.in(ScopeKind::linear_solver).compute_s, rank.cells * (1 + faces));
}

std::vector<std::uint32_t> slow_ranks(const Review& review, double usual_s) {
    const auto& ranks = review.balance.ranks;
    const double usual_cells = median_of(ranks, [](const RankWork& rank) { return rank.cells; });
    const double usual_pace = median_of(ranks, solver_pace);
    const bool has_benchmark =
        review.balance.busy_in(ScopeKind::linear_solver).mean() > usual_s / 50 && usual_pace > 0;
    std::vector<std::uint32_t> slow;
    for (const auto& rank : ranks) {
        // The benchmark must account for at least half of the rank's extra time.
        const double slowness = std::max(least_slowness, (1 + ratio(rank.work_s, usual_s)) / 2);
        if (rank.work_s > least_slowness * usual_s && rank.cells <= 1.1 * usual_cells &&
            (!has_benchmark || solver_pace(rank) > slowness * usual_pace)) {
            slow.push_back(rank.number);
        }
    }
    // Without it, only a whole host of slow ranks is unlikely to be a matter of their work.
    const auto [hosts, are_whole] = hosts_with(review, slow);
    return has_benchmark || (are_whole && slow.size() > hosts.size())
               ? slow
               : std::vector<std::uint32_t>{};
}

// By how much the slowest of `slow` outlasts all other ranks.
double lead_of(const Review& review, const std::vector<std::uint32_t>& slow, auto work_of) {
    std::array<double, 2> most{};
    auto next = slow.begin();
    for (const auto& rank : review.balance.ranks) {
        const bool is_slow = next != slow.end() && *next == rank.number;
        next += is_slow ? 1 : 0;
        most[is_slow ? 1 : 0] = std::max(most[is_slow ? 1 : 0], work_of(rank));
    }
    return most[1] - most[0];
}

void report_slow_hardware(Review& review) {
    const auto& balance = review.balance;
    const auto work_of = [](const RankWork& rank) { return rank.work_s; };
    const double usual_s = median_of(balance.ranks, work_of);
    Proposal proposal("slow-rank", job_owners, Reach::everything);
    proposal.ranks = slow_ranks(review, usual_s);
    if (proposal.ranks.empty()) {
        return;
    }
    proposal.gain_s = lead_of(review, proposal.ranks, work_of);
    if (!balance.periods.empty()) {
        const double typical = median_of(balance.periods, [&](const Period& period) {
            return lead_of(review, proposal.ranks,
                           [&](const RankWork& rank) { return period.work_of(rank); }) /
                   period.wall_s;
        });
        proposal.gain_s = std::min(proposal.gain_s, typical * review.wall_s);
    }
    proposal.basis = "The slowest rank's lead over the rest, as it was in a typical step.";
    proposal.details["cause"] = "hardware";
    proposal.title = "Some cores are slower than the rest, which have to wait for them.";
    proposal.action = "Run without the slow cores, and have the machine checked.";
    proposal.evidence =
        fmt::format("Computing took up to {} on {}, against {} on a typical rank{}.",
                    duration(balance.work.most), rank_list(proposal.ranks), duration(usual_s),
                    balance.cells.sum > 0 ? ", with no more cells" : "");
    locate(review, proposal);
    // A neighbour on the same physical core, unseen from a virtual machine, can cost a third.
    review.allow_for_chance(proposal, 0.35);
    proposal.at_most = review.is_short() ? Severity::medium : Severity::high;
    review.add(std::move(proposal));
}

}  // namespace

void slow_rank(Review& review) {
    if (review.found("oversubscribed") == nullptr && !report_shared_cores(review)) {
        report_slow_hardware(review);
    }
}

}  // namespace foamscope::analysis::rules
