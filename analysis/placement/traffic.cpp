#include "analysis/placement/traffic.h"

#include <fmt/core.h>

#include "analysis/placement/prices.h"
#include "analysis/render/words.h"

namespace foamscope::analysis {
namespace {

std::pair<Prices, std::string> weighing(const Diagnosis& diagnosis, Weight weight) {
    if (weight == Weight::messages) {
        return {{1, 0}, "Weights are the messages between each pair of ranks."};
    }
    if (weight == Weight::bytes) {
        return {{0, 1}, "Weights are the bytes between each pair of ranks."};
    }
    const auto prices = prices_of(diagnosis);
    if (prices.message_s <= 0 && prices.byte_s <= 0) {
        return {{0, 1}, "No transfer time was measured, so weights are bytes."};
    }
    return {
        prices,
        fmt::format("Weights are estimated seconds of transfer, at {} a message and {} a MB: {}.",
                    duration(prices.message_s), duration(prices.byte_s * 1e6),
                    has_priced_traces(diagnosis)
                        ? "a fit to the traced messages"
                        : "without traces, the measured time of all exchanges is shared out")};
}

}  // namespace

Traffic traffic_of(const Diagnosis& diagnosis, Weight weight) {
    const auto& profile = diagnosis.profile;
    auto [prices, basis] = weighing(diagnosis, weight);
    auto [graph, has_outside_peers] = graph_of(profile, prices);
    if (profile.ranks.size() < profile.rank_count) {
        basis += fmt::format(
            " The capture lacks {} of {}: each is taken to have sent what it received, and traffic "
            "among them is unknown.",
            count(profile.rank_count - profile.ranks.size()), counted(profile.rank_count, "rank"));
    }
    if (has_outside_peers) {
        basis += " Messages to the job's other programs are left out.";
    }
    return {std::move(graph), std::move(basis)};
}

}  // namespace foamscope::analysis
