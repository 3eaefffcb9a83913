// Moving or refining the mesh more often than the run needs.
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

using format::ScopeKind;

double updates_per_step(const Review& review) {
    const auto& scopes = review.profile.scopes;
    double entries = 0;
    for (const auto& sums : scopes) {
        if (sums.scope.kind == ScopeKind::mesh_update &&
            scopes[sums.scope.parent].scope.kind != ScopeKind::mesh_update) {
            entries += static_cast<double>(sums.entries);
        }
    }
    return ratio(ratio(entries, review.profile.ranks.size()), review.steps);
}

void advise_one_update(const format::Entries& pimple, double updates, double cost_s,
                       Proposal& proposal) {
    proposal.details["cause"] = "outer-correctors";
    proposal.title = "The mesh is moved several times in each time step.";
    proposal.action = "Move the mesh once in each step, unless the flow drives the motion.";
    proposal.change = {case_file("system", text_of(pimple, "region"), "fvSolution"),
                       dictionary("PIMPLE", "moveMeshOuterCorrectors no;")};
    proposal.advice = fmt::format(
        "{}. A prescribed motion stays the same. A body that the flow moves may need the repeats "
        "to stay stable.",
        append_to(proposal.change.where, proposal.change.text));
    proposal.gain_s = cost_s * (1 - 1 / updates);
    proposal.basis = fmt::format("One update in each step, in place of {:.1f}.", updates);
}

void advise_rarer_refinement(const format::Entries& mesh, double cost_s, Proposal& proposal) {
    const bool is_nested = mesh.contains("set.dynamicRefineFvMeshCoeffs.refineInterval");
    const std::string prefix = is_nested ? "set.dynamicRefineFvMeshCoeffs." : "set.";
    const double interval = real_of(mesh, prefix + "refineInterval", 0);
    // At the usual Courant number of 0.5, an interface crosses one layer of cells in two steps.
    const double safe_interval = 2 * real_of(mesh, prefix + "nBufferLayers", 0);
    if (interval < 1 || safe_interval <= interval) {
        return;
    }
    const auto entry = fmt::format("refineInterval {:g};", safe_interval);
    proposal.details["cause"] = "refinement";
    proposal.title = "The mesh is refined more often than the flow needs.";
    proposal.action = fmt::format(
        "Refine the mesh every {:g} steps, and check that the results hold.", safe_interval);
    proposal.change = {case_file("constant", text_of(mesh, "region"), "dynamicMeshDict"),
                       is_nested ? dictionary("dynamicRefineFvMeshCoeffs", entry) : entry};
    proposal.advice = fmt::format(
        "{}. The buffer layers hold the interface for that long at a Courant number of up to 0.5; "
        "above that, raise nBufferLayers. The mesh, and so the results, change slightly.",
        append_to(proposal.change.where, proposal.change.text));
    proposal.gain_s = cost_s * (1 - interval / safe_interval);
    proposal.basis =
        fmt::format("An update every {:g} steps, in place of every {:g}, at the same cost each.",
                    safe_interval, interval);
}

}  // namespace

void mesh_motion_cost(Review& review) {
    const double ami_s = review.balance.length_of(ScopeKind::ami);
    const double cost_s = review.balance.length_of(ScopeKind::mesh_update) + ami_s;
    const double updates = updates_per_step(review);
    if (updates == 0 || cost_s < review.wall_s / 10) {
        return;
    }
    Proposal proposal("mesh-motion-cost", case_owners);
    proposal.evidence =
        fmt::format("Updating the mesh took {}{}, at {:.1f} updates a step.", review.cost(cost_s),
                    ami_s > 0 ? ", " + duration(ami_s) + " of it in AMI" : "", updates);
    const auto& pimple = review.section("algorithm", "name", "PIMPLE");
    if (updates > 1.5 && switch_of(pimple, "set.moveMeshOuterCorrectors", false)) {
        advise_one_update(pimple, updates, cost_s, proposal);
    } else {
        advise_rarer_refinement(review.section("mesh", "type", "dynamicRefineFvMesh"), cost_s,
                                proposal);
    }
    if (!review.add(std::move(proposal))) {
        review.rule_out(
            "mesh-motion-cost", case_owners,
            fmt::format("Updating the mesh takes {} of the run, but doing it less often "
                        "would change the results.",
                        share(cost_s, review.wall_s)));
    }
}

}  // namespace foamscope::analysis::rules
