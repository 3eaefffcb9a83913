// Exchanges between neighbours that take long because of how much they carry.
#include <cmath>

#include "analysis/findings/decomposition.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// Bytes in a second. Shared memory serves each rank by itself; a network, all of a host's ranks
// together. A slow one is 10-gigabit Ethernet or less.
struct Link {
    double slow;
    double sound;
};
constexpr Link shared_memory{0.2e9, 3e9};
constexpr Link fabric{1.5e9, 10e9};
// Below this size, a message's time is latency on any network.
constexpr double large_message_bytes = 8192;

// Each rank's processor faces if a square or cube of these cells were cut into like blocks.
double compact_faces(const Review& review) {
    const double ranks = review.profile.rank_count;
    const double dimensions = review.dimensions();
    const double section = std::pow(review.balance.cells.mean() * ranks, 1 - 1 / dimensions);
    return 2 * dimensions * (std::pow(ranks, 1 / dimensions) - 1) * section / ranks;
}

double mean_size(const Review& review, std::optional<std::uint64_t> Usage::*size) {
    return spread_of(review.balance.ranks,
                     [&](const RankWork& rank) {
                         return static_cast<double>((rank.rank->usage.*size).value_or(0));
                     })
        .mean();
}

bool report_long_boundaries(Review& review, Proposal proposal, double volume_s) {
    const double faces = mean_size(review, &Usage::processor_faces);
    const double compact = compact_faces(review);
    // Real shapes and refinement need up to twice the faces of a cube.
    if (compact <= 0 || faces < 2 * compact || review.balance.cells_change) {
        return false;
    }
    proposal.details["cause"] = "decomposition";
    proposal.title = "The mesh is cut into parts with needlessly long borders.";
    proposal.action = "Cut the mesh into compact parts with scotch.";
    proposal.evidence +=
        fmt::format(" A rank has {} processor faces; a compact part would have {}.",
                    whole_number(faces), whole_number(compact));
    proposal.change = even_decomposition(review.profile.rank_count);
    proposal.advice = fmt::format("{}. {}", append_to(proposal.change.where, proposal.change.text),
                                  decompose_again(review));
    const double twice =
        ratio(faces - compact, 2 * (mean_size(review, &Usage::internal_faces) + faces));
    const double solver_s = review.balance.busy_in(format::ScopeKind::linear_solver).mean();
    proposal.gain_s = volume_s * (1 - compact / faces) +
                      (mean_size(review, &Usage::internal_faces) > 0 ? solver_s * twice : 0);
    proposal.basis =
        "The spare faces' share of the exchanges' time, latency apart, and of the linear solvers', "
        "which compute each cut face on both sides.";
    return review.add(std::move(proposal));
}

void report_large_messages(Review& review, Proposal proposal, double volume_s) {
    const auto& network = review.network;
    const bool is_one_host = review.hosts.size() <= 1;
    const auto link = is_one_host ? shared_memory : fabric;
    const double speed =
        ratio(network.bytes, volume_s) *
        (is_one_host ? 1 : ratio(review.profile.ranks.size(), review.hosts.size()));
    if (ratio(network.bytes, network.messages) < large_message_bytes) {
        return;
    }
    const double rest_s = volume_s - review.misplaced_s();
    if (speed < link.slow && rest_s > review.wall_s / 10 && volume_s > network.reduction_s) {
        proposal.details["cause"] = "slow-link";
        proposal.title = "The connection between the cores is too slow for what they exchange.";
        proposal.action = "Use shared memory and the cluster's fast network, or fewer machines.";
        proposal.change = launch(review.profile, review.profile.rank_count,
                                 transport_flags(review.profile, is_one_host));
        proposal.advice = fmt::format(
            "That is {:.0f} MB/s for each {}. Insist on a faster transport: {}.", speed / 1e6,
            is_one_host ? "rank" : "host", backquoted(proposal.change.text));
        proposal.gain_s = rest_s * (1 - speed / link.sound);
        proposal.basis = fmt::format("The same bytes at {:g} GB/s.", link.sound / 1e9);
        review.allow_for_chance(proposal, 0.15);
        review.add(std::move(proposal));
    } else if (review.steps == 0 && rest_s > review.wall_s / 5) {
        proposal.details["cause"] = "program";
        proposal.title = "The program spends much of its time copying data between cores.";
        proposal.action = "Have its developers send less, or compute while it is on its way.";
        proposal.advice =
            "Send less, or overlap the exchanges with computing: MPI_Irecv and "
            "MPI_Isend early, MPI_Waitall late.";
        proposal.gain_s = rest_s / 2;
        proposal.basis = "An assumed half of the exchanges' time, latency apart.";
        review.add(std::move(proposal));
    }
}

}  // namespace

void halo_volume(Review& review) {
    const auto& network = review.network;
    if (network.messages <= 0 || review.cores_were_shared()) {
        return;
    }
    const double latency_s = ratio(network.messages, network.peers) * network.hop_s;
    const double volume_s = std::max(network.exchange_s - latency_s, 0.0);
    Proposal proposal("halo-volume", everyone, Reach::everything);
    proposal.evidence = fmt::format(
        "Each rank sent {} in {} messages, which took {} without waiting, {}.",
        byte_size(static_cast<std::uint64_t>(std::min(network.bytes, 1e19))),
        whole_number(network.messages), review.cost(network.exchange_s), network.source);
    if (!report_long_boundaries(review, proposal, std::max(volume_s - review.misplaced_s(), 0.0))) {
        report_large_messages(review, proposal, volume_s);
    }
    if (review.found("halo-volume") == nullptr && review.misplaced_s() <= 0 &&
        volume_s < review.wall_s / 20) {
        review.rule_out("halo-volume", {Role::developer, Role::hpc},
                        fmt::format("Shorter borders between the parts, or a network that carries "
                                    "more, would not help: the data's volume costs {} of the run.",
                                    share(volume_s, review.wall_s)));
    }
}

}  // namespace foamscope::analysis::rules
