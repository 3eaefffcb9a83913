// So many ranks for the mesh that they spend their time keeping in step.
#include <cmath>

#include "analysis/findings/decomposition.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// With more cells than this, a sound network keeps up, so the fault lies elsewhere.
constexpr double many_cells = 50'000;
// POP's audits accept a communication efficiency of 80%; this leaves a margin below it.
constexpr double acceptable_share = 0.2;
constexpr double poor_share = 0.25;

// Each rank also has costs that do not shrink with its part, and that are not MPI: making fields,
// looking up settings, the log. They come to about as much as this many cells.
constexpr double fixed_cells = 250;

// The work grows as the ranks get fewer, and communication shrinks with the depth of their tree.
struct Forecast {
    std::uint64_t ranks = 0;
    double mpi_s = 0;
    double wall_s = 0;
};

Forecast on_fewer_ranks(const Review& review) {
    const double now = review.profile.rank_count;
    const double work_s = review.wall_s - review.network.unavoidable_s;
    const double cells = review.balance.cells.mean();
    Forecast forecast{review.profile.rank_count};
    for (bool is_poor = true; is_poor && forecast.ranks > 1;) {
        forecast.ranks /= 2;
        const auto ranks = static_cast<double>(forecast.ranks);
        const double then_cells = cells * now / ranks;
        forecast.mpi_s = review.network.unavoidable_s * std::log2(ranks) / std::log2(now);
        forecast.wall_s =
            work_s * (then_cells + fixed_cells) / (cells + fixed_cells) + forecast.mpi_s;
        is_poor =
            forecast.mpi_s > acceptable_share * forecast.wall_s || then_cells < 2 * fixed_cells;
    }
    return forecast;
}

}  // namespace

bool has_few_cells(const Review& review) {
    const double cells = review.balance.cells.mean();
    const double mpi_share = review.network.unavoidable_s / review.wall_s;
    return cells > 0 && cells < many_cells &&
           mpi_share > (cells < 2 * fixed_cells ? 0.05 : poor_share);
}

void too_few_cells_per_rank(Review& review) {
    const auto& profile = review.profile;
    const double cells = review.balance.cells.mean();
    const double mpi_s = review.network.unavoidable_s;
    if (review.cores_were_shared() || review.misplaced_s() > 0 ||
        review.found("halo-volume") != nullptr || review.found("reduction-latency") != nullptr ||
        review.found("gamg-coarsest-level", "cause", "communication") != nullptr) {
        return;
    }
    if (!has_few_cells(review)) {
        if (cells > 0 && mpi_s > 0 && mpi_s < acceptable_share * review.wall_s) {
            review.rule_out("too-few-cells-per-rank", job_owners,
                            fmt::format("Fewer cores would save little: with {} cells each, they "
                                        "spend {} of the run keeping in step.",
                                        whole_number(cells), share(mpi_s, review.wall_s)));
        }
        return;
    }
    const auto then = on_fewer_ranks(review);
    const auto command = launch(profile, then.ranks, "");
    Proposal proposal("too-few-cells-per-rank", job_owners, Reach::everything);
    proposal.details = {{"ranks", std::to_string(then.ranks)}, {"gain", "core-time"}};
    proposal.title = "The mesh is too small for this many cores.";
    const double longer = then.wall_s / review.wall_s;
    proposal.action = fmt::format(
        "Use {} in place of {}: the run will take {}, and cost less.", counted(then.ranks, "core"),
        count(profile.rank_count),
        longer < 1.05 ? "no longer" : fmt::format("about {:.1f} times as long", longer));
    proposal.evidence =
        fmt::format("With {} cells for each rank, even the busiest spent {} in MPI.",
                    whole_number(cells), review.cost(mpi_s));
    proposal.change = command;
    proposal.advice = fmt::format("Run it in serial: {}.", backquoted(command.text));
    if (then.ranks > 1) {
        proposal.change = even_decomposition(then.ranks);
        proposal.advice = fmt::format("{}. {} Start it with {}.",
                                      append_to(proposal.change.where, proposal.change.text),
                                      decompose_again(review), backquoted(command.text));
    }
    proposal.gain_s = review.wall_s - then.wall_s * ratio(then.ranks, profile.rank_count);
    proposal.basis = fmt::format(
        "Core time saved, divided by the present {} cores: the run itself would take about {}, if "
        "MPI time goes with the logarithm of the ranks and each has the fixed cost of 250 cells.",
        count(profile.rank_count), duration(then.wall_s));
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
