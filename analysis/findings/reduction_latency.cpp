// Global sums that take much of the run: each is slow, or the solvers make very many.
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// One level of a reduction takes about 1 us through shared memory and 2 us on a fast fabric. TCP
// takes 8 us within a host, and 25 us between two.
constexpr double shared_memory_s = 1e-6;
constexpr double fabric_s = 2e-6;
constexpr double slow_factor = 5;

void advise_transport(const Review& review, double sound_s, Proposal& proposal) {
    const auto& network = review.network;
    const bool is_one_host = review.hosts.size() <= 1;
    proposal.details["cause"] = is_one_host ? "transport" : "network";
    proposal.title = "The cores talk to each other over a slow connection.";
    proposal.action = is_one_host ? "Start the run so that they use the machine's shared memory."
                                  : "Use the cluster's fast network, or fewer machines.";
    proposal.change = launch(review.profile, review.profile.rank_count,
                             transport_flags(review.profile, is_one_host));
    proposal.advice =
        is_one_host
            ? fmt::format(
                  "That is the speed of TCP, not of shared memory. Start it with {}; in a "
                  "container, check that /dev/shm is large enough.",
                  backquoted(proposal.change.text))
            : fmt::format(
                  "That is the speed of TCP. Insist on the fast fabric with {}, which fails if "
                  "there is none. In that case use fewer hosts, and solvers with fewer "
                  "reductions: FPCG for PCG, or `processorAgglomerator masterCoarsest;` for GAMG.",
                  backquoted(proposal.change.text));
    // Small messages between neighbours pay the same delay.
    const double exchanges_s = std::min(std::max(network.exchange_s - review.misplaced_s(), 0.0),
                                        ratio(network.messages, network.peers) * network.hop_s);
    proposal.gain_s = (network.reduction_s + exchanges_s) * (1 - sound_s / network.hop_s);
    proposal.basis = fmt::format(
        "The time of the reductions and the latency of the exchanges, at {} a message in place of "
        "{}.",
        duration(sound_s), duration(network.hop_s));
}

void advise_fewer_reductions(const Review& review, Proposal& proposal) {
    const auto use = std::ranges::max_element(
        review.solvers, {}, [](const SolverUse& each) { return each.solves.mpi_s; });
    if (use == review.solvers.end() || use->entries.empty()) {
        return;
    }
    // GAMG's are the matter of gamg-coarsest-level.
    const auto solver = text_of(*use->entries.front(), "set.solver");
    if (solver != "PCG" && (solver != "smoothSolver" || use->iterations_per_solve() < 10)) {
        return;
    }
    const bool is_pcg = solver == "PCG";
    proposal.details = {{"cause", "solver"}, {"field", use->fields.front()}};
    proposal.title = fmt::format(
        "Solving for {} makes all cores stop and compare notes very often.", use->fields.front());
    proposal.action = "Use a form of the same solver that does so less often.";
    const double sweeps = 2 * std::max(use->setting("nSweeps", 1), 1.0);
    proposal.change = use->change(is_pcg ? "solver FPCG;" : fmt::format("nSweeps {:g};", sweeps));
    proposal.advice = append_to(proposal.change.where, proposal.change.text);
    const double all_mpi_s =
        spread_of(review.solvers, [](const SolverUse& each) { return each.solves.mpi_s; }).sum;
    proposal.gain_s =
        review.network.reduction_s * ratio(use->solves.mpi_s, all_mpi_s) / (is_pcg ? 3 : 2);
    proposal.basis = is_pcg ? "FPCG makes two reductions in each iteration, where PCG makes three."
                            : "The residual would be summed half as often.";
}

}  // namespace

void reduction_latency(Review& review) {
    const auto& network = review.network;
    if (network.reduction_s <= 0 || review.cores_were_shared() ||
        review.found("halo-volume", "cause", "slow-link") != nullptr) {
        return;
    }
    if (network.reduction_s < review.wall_s / 20) {
        review.rule_out("reduction-latency", {Role::developer, Role::hpc},
                        fmt::format("Faster reductions would not help: the {} of each rank take {} "
                                    "of the run, waiting apart.",
                                    whole_number(network.reductions),
                                    share(network.reduction_s, review.wall_s)));
        return;
    }
    Proposal proposal("reduction-latency", everyone, Reach::everything);
    proposal.evidence = fmt::format(
        "Each rank made {} reductions of {} each, {}: {} without waiting.",
        whole_number(network.reductions), duration(ratio(network.reduction_s, network.reductions)),
        network.source, review.cost(network.reduction_s));
    const double sound_s = review.hosts.size() > 1 ? fabric_s : shared_memory_s;
    if (network.hop_s > slow_factor * sound_s && network.has_small_reductions) {
        advise_transport(review, sound_s, proposal);
        review.allow_for_chance(proposal, network.is_traced ? 0.1 : 0.25);
    } else if (!has_few_cells(review)) {
        advise_fewer_reductions(review, proposal);
    }
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
