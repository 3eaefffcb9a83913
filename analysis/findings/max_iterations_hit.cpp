// Linear solves that stop at maxIter, short of their tolerances.
#include <cmath>

#include "analysis/findings/rules.h"
#include "analysis/findings/tolerance.h"

namespace foamscope::analysis::rules {
namespace {

constexpr double default_limit = 1000;

void advise_higher_limit(const SolverUse& use, Proposal& proposal) {
    const auto better = better_solver(use);
    proposal.details["cause"] = "low-limit";
    proposal.title = fmt::format("Solving for {} is cut off before it is accurate.", use.fields[0]);
    proposal.action = "Raise its maxIter, unless the cut-off is deliberate.";
    proposal.change = use.change((better ? better->keywords + "\n" : "") + "maxIter 1000;");
    proposal.advice = fmt::format(
        "{}. Each step may then take longer, but meets its tolerances. If the limit is deliberate, "
        "set minIter to the same number, and this finding goes away.",
        append_to(proposal.change.where, proposal.change.text));
    proposal.basis = "No time is saved: what is at stake is accuracy.";
}

void advise_mesh_check(const SolverUse& use, double limited_s, Proposal& proposal) {
    proposal.details["cause"] = "stalled";
    proposal.title = fmt::format("The equation for {} does not converge.", use.fields[0]);
    proposal.action = "Check the quality of the mesh, and that field's boundary conditions.";
    proposal.change = {"command line", "checkMesh -allGeometry -allTopology"};
    proposal.advice = fmt::format(
        "Run {}, and look for extreme non-orthogonality or aspect ratios and for unconnected "
        "regions. A pressure with no fixed value needs pRefCell, and inflow that equals outflow.",
        backquoted(proposal.change.text));
    proposal.gain_s = limited_s / 2;
    proposal.basis =
        "Half the time of those solves: one that converges needs far fewer iterations.";
}

void examine(Review& review, const SolverUse& use) {
    const double limit =
        use.logged ? use.logged->limit.value_or(0) : use.setting("maxIter", default_limit);
    const double hit_share = ratio(use.solves.limit_hits, use.solves.solves);
    // A few solves from a poor first guess are normal. With minIter at the limit, it is meant.
    if (hit_share < 0.1 || use.solves.limit_hits < 3 || use.setting("minIter", 0) >= limit) {
        return;
    }
    const double limited_s =
        use.cost_s * std::min(ratio(hit_share * limit, use.iterations_per_solve()), 1.0);
    Proposal proposal("max-iterations-hit", case_owners);
    proposal.details = {{"field", use.fields.front()}, {"solver", use.solver}};
    proposal.evidence = fmt::format(
        "{} of {} for {} stopped at {}, and took {}.", count(use.solves.limit_hits),
        counted(use.solves.solves, "solve"), name_list(use.fields),
        use.logged ? fmt::format("exactly {:g} iterations, which looks like maxIter", limit)
                   : fmt::format("maxIter {:g}", limit),
        review.cost(use, limited_s));
    if (const auto residual = use.solves.final_residual; residual && std::isfinite(*residual)) {
        proposal.evidence += fmt::format(" The last ended at a residual of {:.1e}.", *residual);
    }
    if (advise_sensible_tolerance(use, limited_s, proposal)) {
        proposal.details["cause"] = "unreachable-tolerance";
    } else if (limit < default_limit) {
        advise_higher_limit(use, proposal);
    } else if (const auto better = better_solver(use)) {
        // The method is the cause. linear-solver-cost names it, but only where the time is known.
        if (!use.logged) {
            return;
        }
        advise_better_solver(use, *better, proposal);
    } else {
        advise_mesh_check(use, limited_s, proposal);
    }
    proposal.at_least = hit_share >= 0.5 ? Severity::medium : Severity::low;
    review.add(std::move(proposal), use);
}

}  // namespace

void max_iterations_hit(Review& review) {
    for (const auto& use : review.solvers) {
        examine(review, use);
    }
}

}  // namespace foamscope::analysis::rules
