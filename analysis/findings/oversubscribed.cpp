// More ranks than CPUs to run them, or other programs on most of the cores.
#include "analysis/findings/decomposition.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// The computing that a host's ranks did, less their turns off the core where these are known.
double useful_time(const Review& review, const HostUse& host) {
    double useful_s = 0;
    for (const auto number : host.ranks) {
        const auto& usage = review.profile.ranks.at(number).usage;
        const double busy_s = usage.time.compute_s + usage.time.io_s;
        useful_s += std::min(busy_s, usage.cpu_s.value_or(busy_s));
    }
    return useful_s;
}

void advise_binding(const Review& review, Proposal& proposal) {
    proposal.details["cause"] = "binding";
    proposal.title = "Several parts of the run are tied to one core while other cores are free.";
    proposal.action = "Start the run so that each part gets a core of its own.";
    proposal.change =
        launch(review.profile, review.profile.rank_count, binding_flags(review.profile));
    proposal.advice = fmt::format(
        "Bind each rank to its own core: {}. Remove any taskset or rankfile, and check that the "
        "batch job or container has a CPU for each rank; if it cannot, use fewer ranks.",
        backquoted(proposal.change.text));
}

void advise_fewer_ranks(const Review& review, Proposal& proposal) {
    std::uint64_t cores = 0;
    for (const auto& host : review.hosts) {
        cores += std::min<std::uint64_t>(host.cores > 0 ? host.cores : host.allowed,
                                         review.profile.rank_count);
    }
    cores = std::clamp<std::uint64_t>(cores, 1, review.profile.rank_count);
    const auto command = launch(review.profile, cores, binding_flags(review.profile));
    proposal.details["cause"] = "too-many-ranks";
    proposal.title = "The run is split into more parts than there are cores.";
    proposal.action =
        fmt::format("Split the mesh into {}, one for each core.", counted(cores, "part"));
    proposal.change = review.steps > 0 && cores > 1 ? even_decomposition(cores) : command;
    proposal.advice = fmt::format("Run one rank on each core: {}.", backquoted(command.text));
    if (proposal.change.where != command.where) {
        proposal.advice +=
            fmt::format(" {}. {}", append_to(proposal.change.where, proposal.change.text),
                        decompose_again(review));
    }
}

void report_crowding(Review& review, const HostUse& worst) {
    Proposal proposal("oversubscribed", job_owners, Reach::everything);
    for (const auto& host : review.hosts) {
        proposal.ranks.insert(proposal.ranks.end(), host.crowded.begin(), host.crowded.end());
    }
    std::ranges::sort(proposal.ranks);
    const auto& rank = review.profile.ranks.at(worst.crowded.front());
    proposal.details["host"] = worst.name;
    proposal.evidence = fmt::format(
        "Host {} ran {} on {} ({}); it has {}.", worst.name, counted(worst.ranks.size(), "rank"),
        counted(worst.allowed, "CPU"), text_of(rank.facts, "cpus"),
        worst.cores > 0 ? counted(worst.cores, "core") : "unknown cores");
    if (rank.usage.cpu_s) {
        proposal.evidence +=
            fmt::format(" Rank {} was on a CPU for {} of its time.", worst.crowded.front(),
                        share(*rank.usage.cpu_s, rank.usage.wall_s));
    }
    const auto usable =
        std::min<std::uint64_t>(std::max(worst.threads, worst.allowed), worst.ranks.size());
    proposal.gain_s =
        review.wall_s - review.misplaced_s() - ratio(useful_time(review, worst), usable);
    proposal.basis =
        fmt::format("The run time, less the host's computing time spread evenly over {}: at best.",
                    counted(usable, "CPU"));
    // Every other figure of such a run is distorted.
    proposal.at_least = Severity::medium;
    if (worst.ranks.size() <= worst.threads) {
        advise_binding(review, proposal);
    } else {
        advise_fewer_ranks(review, proposal);
    }
    review.add(std::move(proposal));
}

void report_competition(Review& review, const std::vector<std::uint32_t>& starved) {
    Proposal proposal("oversubscribed", job_owners, Reach::everything);
    const auto lost = spread_of(starved, [&](std::uint32_t number) {
        return preempted_time(review.profile.ranks.at(number).usage);
    });
    proposal.details["cause"] = "other-programs";
    proposal.title = "Other programs were using the same cores.";
    proposal.action = "Run when the machine is free, or reserve its cores.";
    proposal.evidence =
        fmt::format("The system kept {} of {} off the CPU, for up to {}.", count(starved.size()),
                    counted(review.profile.ranks.size(), "rank"), review.cost(lost.most));
    proposal.change = {"command line", "ps -eo pcpu,psr,user,comm --sort=-pcpu | head"};
    proposal.advice = fmt::format(
        "Find them with {} during the run. Under Slurm, ask for `--exclusive`. In a container, "
        "check its CPU quota; with threaded libraries, set `OMP_NUM_THREADS=1`.",
        backquoted(proposal.change.text));
    proposal.gain_s = lost.most;
    proposal.basis = "The time that the worst-hit rank was ready to run but off its CPU.";
    review.allow_for_chance(proposal, 0.25);
    review.add(std::move(proposal));
}

}  // namespace

void oversubscribed(Review& review) {
    const auto worst = std::ranges::max_element(
        review.hosts, {}, [](const HostUse& host) { return host.crowded.size(); });
    if (worst != review.hosts.end() && !worst->crowded.empty()) {
        report_crowding(review, *worst);
        return;
    }
    // If only some ranks are hit, slow-rank names them.
    if (const auto starved = starved_ranks(review.profile);
        2 * starved.size() > review.profile.ranks.size()) {
        report_competition(review, starved);
    }
}

}  // namespace foamscope::analysis::rules
