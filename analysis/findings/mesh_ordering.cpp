// Neighbouring cells that lie far apart in memory.
#include <cmath>

#include "analysis/findings/imbalance.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

// The share of a linear solver's time that renumbering saves on a shuffled mesh. It grows as the
// matrix outgrows the caches: 0.4 was measured at 12,000 cells, and 0.7 at 90,000.
double shuffled_loss(double cells) {
    return std::clamp(0.4 + 0.3 * std::log10(cells / 1e4), 0.0, 0.7);
}

}  // namespace

void mesh_ordering(Review& review) {
    const auto& balance = review.balance;
    const double cells = balance.cells.mean();
    double faces = 0;
    double spans = 0;
    for (const auto& [number, rank] : review.profile.ranks) {
        faces += static_cast<double>(rank.usage.internal_faces.value_or(0));
        spans += static_cast<double>(rank.usage.face_span.value_or(0));
    }
    // Refinement would undo the order again.
    if (faces == 0 || cells < 1 || balance.cells_change) {
        return;
    }
    // In a good order, no two neighbours are further apart than one cross-section of the mesh. In
    // a random one, they are a third of the mesh apart on average.
    const double span = spans / faces;
    const double section = std::pow(cells, 1 - 1 / review.dimensions());
    const double disorder = std::clamp((span - section) / (cells / 3), 0.0, 1.0);
    const double solver_s = balance.busy_in(format::ScopeKind::linear_solver).mean();
    const double assembly_s = balance.busy_in(format::ScopeKind::other).mean() -
                              spread_of(balance.ranks, [&](const RankWork& rank) {
                                  return chemistry_time(review.profile, rank);
                              }).mean();

    const auto ranks = review.profile.rank_count;
    Proposal proposal("mesh-ordering", case_owners, Reach::everything);
    proposal.title = "The cells are numbered in an order that the processor handles slowly.";
    proposal.action = "Renumber the mesh before the run.";
    proposal.evidence = fmt::format(
        "The two cells of a face are on average {} apart, among {}; a good order has under {}. "
        "Linear solvers computed for {}.",
        whole_number(span), whole_number(cells), whole_number(section), review.cost(solver_s));
    proposal.change = {"command line",
                       fmt::format("{}renumberMesh -overwrite{}{}",
                                   ranks > 1 ? launcher(review.profile, ranks) + " " : "",
                                   review.profile.sections.count("mesh") > 1 ? " -allRegions" : "",
                                   ranks > 1 ? " -parallel" : "")};
    proposal.advice = fmt::format(
        "Run {} before the solver. The results change only within the solvers' tolerances, but an "
        "entry that names a cell, such as pRefCell, then means another.",
        backquoted(proposal.change.text));
    const double loss = disorder * shuffled_loss(cells);
    proposal.gain_s = loss * (solver_s + std::max(assembly_s, 0.0) / 3);
    proposal.basis = fmt::format(
        "{} of the linear solvers' computing and {} of the assembly, scaled from shuffled meshes "
        "of this size.",
        share(loss, 1), share(loss, 3));
    const double gain_s = proposal.gain_s;
    if (!review.add(std::move(proposal))) {
        review.rule_out("mesh-ordering", case_owners,
                        gain_s > 0 ? fmt::format("Renumbering the mesh would gain only about {}.",
                                                 share(gain_s, review.wall_s))
                                   : "Renumbering the mesh would gain little: neighbouring cells "
                                     "are close together already.");
    }
}

}  // namespace foamscope::analysis::rules
