// Large messages within a host, which one rank copies while the other sits idle.
#include "analysis/diagnosis.h"
#include "analysis/findings/rules.h"
#include "analysis/transport.h"
#include "analysis/transport_speed.h"

namespace foamscope::analysis::rules {

void large_local_messages(Review& review) {
    const auto& profile = review.profile;
    const auto transport = transport_of(profile, review.whole.overview, review.whole.waits);
    if (!transport) {
        return;
    }
    if (transport->verdict == TransportVerdict::would_not_help) {
        // The hpc report has this verdict in a section of its own.
        review.rule_out("large-local-messages", {Role::developer}, transport->reason);
    }
    // The speed-ups are over sound shared memory, with a core for each side.
    if (transport->verdict != TransportVerdict::would_help || review.cores_were_shared() ||
        review.found("halo-volume", "cause", "slow-link") != nullptr) {
        return;
    }
    const double one_way_s = transport->transfer.value().one_way_s;
    Proposal proposal("large-local-messages", everyone, Reach::everything);
    proposal.title = "One core copies large blocks of data while the other waits.";
    proposal.action = "Start the run with foamscope's transport, so that both copy.";
    proposal.evidence = fmt::format(
        "Messages of {} KiB or more within hosts took {} without waiting, by the traces, while "
        "their senders were idle in MPI.",
        large_message_from >> 10U, review.cost(one_way_s));
    proposal.change = launch(profile, profile.rank_count, transport_wrapper);
    proposal.advice = fmt::format(
        "Let sender and receiver each copy half, with the single-copy transport: {}. It takes "
        "contiguous buffers only, and needs no change to the program.",
        backquoted(proposal.change.text));
    proposal.gain_s = transport->gain_s.value();
    proposal.basis = fmt::format(
        "An estimate: the traces replayed with those copies sped up as in the transport's "
        "benchmark, {:g} times at 1 MiB.",
        transport_speedup(std::uint64_t{1} << 20U));
    if (review.hosts.size() > 1) {
        proposal.doubt =
            "The transport needs Open MPI's pml ob1. If this run used UCX between its hosts, "
            "giving that up may cost more.";
    }
    review.allow_for_chance(proposal, 0.1);
    const auto& waits = review.whole.waits.value();
    double in_exchanges_s = 0;
    for (const auto& [name, call] : waits.calls) {
        in_exchanges_s += is_exchange(name) ? ratio(call.one_way_s, waits.ranks.size()) : 0;
    }
    const bool explains_exchanges = proposal.doubt.empty() && !proposal.may_be_chance &&
                                    in_exchanges_s > review.network.exchange_s / 2;
    // One cause gives one finding. halo-volume has to look for a slow link first, and finding none
    // it blames the program for the same time.
    if (review.add(std::move(proposal)) && explains_exchanges) {
        std::erase_if(review.proposals, [](const Proposal& other) {
            return other.id == "halo-volume" && fact(other.details, "cause") == "program";
        });
    }
}

}  // namespace foamscope::analysis::rules
