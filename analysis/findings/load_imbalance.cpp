// Some ranks have more work than others, which wait for them.
#include <cmath>

#include "analysis/findings/decomposition.h"
#include "analysis/findings/imbalance.h"
#include "analysis/findings/rules.h"
#include "analysis/trace/waits.h"

namespace foamscope::analysis::rules {
namespace {

void advise_even_cells(const Review& review, Proposal& proposal) {
    proposal.title = "Some parts of the mesh have more cells than others, and the rest wait.";
    proposal.action = "Cut the mesh into equal parts.";
    if (const auto weights = fact(review.profile.run, "processor_weights")) {
        proposal.evidence +=
            fmt::format(" decomposeParDict has processorWeights ({}{}).", weights->substr(0, 40),
                        weights->size() > 40 ? " ..." : "");
    }
    proposal.change = even_decomposition(review.profile.rank_count);
    proposal.advice = fmt::format(
        "{}, which also drops any processorWeights. {} If the parts stay uneven, look at the "
        "dictionary's constraints.",
        append_to(proposal.change.where, proposal.change.text), decompose_again(review));
}

void advise_redistribution(const Review& review, Proposal& proposal) {
    const auto command = launcher(review.profile, review.profile.rank_count);
    proposal.title = "Refinement has heaped cells on some parts of the mesh, and the rest wait.";
    proposal.action = "Stop the run now and then, share the cells out again, and continue.";
    proposal.change = {"command line",
                       fmt::format("{}\n"
                                   "echo 'constraints {{ history {{ type refinementHistory; }} }}' "
                                   ">> system/decomposeParDict\n"
                                   "{} redistributePar -parallel -overwrite -latestTime",
                                   use_scotch(), command)};
    proposal.advice = fmt::format(
        "After a write, run {} with `method scotch;` and a refinementHistory constraint in "
        "decomposeParDict, and continue with `startFrom latestTime;`. Repeat it as the refined "
        "region moves.",
        backquoted(command + " redistributePar -parallel -overwrite -latestTime"));
}

// The cells where `marker` is 1 together weigh `weight` times as much again as all cells. The
// last command deletes the old parts, so it runs only if all before it have worked.
std::string weighted_decomposition(std::string_view field, std::string_view marker, double weight) {
    return fmt::format(
        "reconstructPar -newTimes &&\n"
        "setExprFields -latestTime -create -field cellWeights -load-fields \"({0})\" \\\n"
        "    -expression \"1 + {2:.2g}*{1}/average({1})\" &&\n"
        "{3} &&\n"
        "echo 'weightField cellWeights;' >> system/decomposeParDict &&\n"
        "decomposePar -force -latestTime",
        field, marker, weight, use_scotch());
}

void advise_weights(bool is_cloud, double weight, Proposal& proposal) {
    constexpr std::string_view write_cloud_volume =
        "cloud=$(basename constant/*Cloud*Properties Properties)\n"
        "echo 'cloudFunctions { volume { type voidFraction; } }' >> constant/${cloud}Properties\n"
        "# Let the solver run to its next write, stop it, and then:\n";
    proposal.change = {
        "command line",
        is_cloud ? std::string(write_cloud_volume) +
                       weighted_decomposition("${cloud}Theta", "pos(${cloud}Theta)", weight)
                 : weighted_decomposition("T", "pos(T - average(T))", weight)};
    proposal.advice = fmt::format(
        "Decompose the latest time with `weightField cellWeights;` in system/decomposeParDict, "
        "where the {} together weigh {:.2g} times as much again as the whole mesh, and continue "
        "with `startFrom latestTime;`. Better still, if the shape allows it, use `method "
        "hierarchical;` with cuts that all pass through them.",
        is_cloud ? "cells with parcels" : "hot cells", weight);
}

void advise_cuts_through(const Review& review, std::string_view region, Proposal& proposal) {
    const std::uint64_t ranks = review.profile.rank_count;
    auto rows = review.dimensions() == 2 ? 1 : static_cast<std::uint64_t>(std::sqrt(ranks));
    while (ranks % rows != 0) {
        --rows;
    }
    const auto entries =
        fmt::format("method hierarchical;\n#remove hierarchicalCoeffs\ncoeffs {{ n ({} {} 1); }}",
                    ranks / rows, rows);
    proposal.change = {
        "system/decomposeParDict",
        fmt::format("// n is the parts along x, y and z: reorder it so that every cut "
                    "passes through the {}.\n{}",
                    region, entries)};
    proposal.advice = fmt::format(
        "{}, with n reordered so that every cut passes through the {}. {} A weightField would gain "
        "less here: it unbalances the flow solver.",
        append_to(proposal.change.where, entries), region, decompose_again(review));
}

// The flow and the cloud or chemistry take turns, and each waits for its own busiest rank. Weights
// shorten one turn by lengthening the other; the sum is least at the root of their costs' ratio.
void advise_sharing(const Review& review, const Imbalance& found, Proposal& proposal) {
    const bool is_cloud = found.cause == Cause::parcels;
    const std::string_view region = is_cloud ? "cloud" : "flame";
    proposal.title =
        is_cloud ? "The particles crowd into a few parts of the mesh, and the rest wait."
                 : "The reactions take place in a few parts of the mesh, and the rest wait.";
    proposal.action =
        fmt::format("Cut the mesh so that every part gets its share of the {}.", region);
    const double weight = std::clamp(std::sqrt(found.weight), 0.01, 10.0);
    const double price_s = 2 * weight * review.balance.work.mean() / (1 + found.weight);
    if (price_s > found.loss_s / 2) {
        advise_cuts_through(review, region, proposal);
        return;
    }
    advise_weights(is_cloud, weight, proposal);
    proposal.gain_s -= price_s;
    proposal.basis += " Less what the weights then cost the flow solver.";
}

// A capture does not say where in the mesh such work lies.
void advise_other(const Review& review, const Imbalance& found, Proposal& proposal) {
    const auto number = review.balance.ranks[found.busiest].number;
    const bool is_ami = found.cause == Cause::mesh_motion;
    proposal.title =
        is_ami ? "The sliding interface lies in a few parts of the mesh, and the rest wait."
               : "Some cores have more work than others, and the rest wait.";
    proposal.action = is_ami ? "Cut the mesh so that every part gets a piece of the interface."
                             : "See what the busiest core does, and share that work out.";
    proposal.change = {"command line",
                       fmt::format("foamscope report --role developer --ranks {}", number)};
    proposal.advice = fmt::format(
        "Compare the functions of {} with those of another rank.{}",
        backquoted(proposal.change.text),
        review.steps == 0 ? ""
                          : " Then cut the mesh through the costly region: `method hierarchical;` "
                            "with its cuts across it, or a `weightField` that is larger there. "
                            "Drop any constraint that keeps it on one rank.");
    if (!is_ami) {
        review.allow_for_chance(proposal, 0.2);
    }
}

std::string waiting_caused(const Review& review, std::uint32_t number) {
    if (review.waits == nullptr || !review.waits->ranks.contains(number)) {
        return "";
    }
    double all_s = 0;
    for (const auto& [other, waits] : review.waits->ranks) {
        all_s += waits.caused_s;
    }
    return fmt::format(" By the traces, {} of all waiting goes back to rank {}.",
                       share(review.waits->ranks.at(number).caused_s, all_s), number);
}

}  // namespace

void load_imbalance(Review& review) {
    constexpr std::array<std::string_view, 6> causes{"cells",     "refinement", "parcels",
                                                     "chemistry", "ami",        "other"};
    const auto& balance = review.balance;
    if (balance.ranks.size() < 2) {
        return;
    }
    const auto found = imbalance_of(review);
    const auto& busiest = balance.ranks[found.busiest];
    Proposal proposal("load-imbalance", everyone, Reach::everything);
    proposal.ranks = {busiest.number};
    proposal.details["cause"] = causes[static_cast<std::size_t>(found.cause)];
    proposal.details["trend"] = found.trend;
    proposal.evidence = fmt::format(
        "Rank {} computed for {}, against a mean of {}; the imbalance is {}.{}{}", busiest.number,
        duration(busiest.work_s), duration(balance.work.mean()), found.trend,
        found.evidence.empty() ? "" : " " + found.evidence, waiting_caused(review, busiest.number));
    proposal.gain_s = found.loss_s;
    proposal.basis =
        "The busiest rank's lead over the mean, step by step and phase by phase: what an even "
        "share of the work would save.";
    if (found.cause == Cause::cells) {
        advise_even_cells(review, proposal);
    } else if (found.cause == Cause::refinement) {
        advise_redistribution(review, proposal);
    } else if (found.cause == Cause::parcels || found.cause == Cause::chemistry) {
        advise_sharing(review, found, proposal);
    } else {
        advise_other(review, found, proposal);
    }
    if (!review.add(std::move(proposal)) && !review.cores_were_shared()) {
        review.rule_out(
            "load-imbalance", everyone,
            fmt::format("Sharing the work out more evenly would not help: it could save "
                        "{} of the run.",
                        share(found.loss_s, review.wall_s)));
    }
}

}  // namespace foamscope::analysis::rules
