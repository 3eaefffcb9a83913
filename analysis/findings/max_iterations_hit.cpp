// Linear solves that stop at maxIter, short of their tolerances.
#include <cmath>

#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

constexpr double default_limit = 1000;
// Round-off keeps a normalised residual from falling much below this.
constexpr double round_off = 1e-13;
constexpr double sensible_tolerance = 1e-8;

// The entry that asks for more than round-off allows, if there is one.
const format::Entries* unreachable_entry(const SolverUse& use) {
    const auto entry = std::ranges::find_if(use.entries, [](const format::Entries* each) {
        return real_of(*each, "set.tolerance", 1e-6) < round_off &&
               real_of(*each, "set.relTol", 0) < 1e-9;
    });
    return entry == use.entries.end() ? nullptr : *entry;
}

void advise_tolerance(const SolverUse& use, const format::Entries& entry, double limited_s,
                      Proposal& proposal) {
    proposal.details["cause"] = "unreachable-tolerance";
    proposal.title = fmt::format("The equation for {} is given an accuracy that it cannot reach.",
                                 use.fields[0]);
    proposal.action = "Loosen its tolerance to 1e-8, which is still strict.";
    proposal.change = change_solvers({&entry}, use.region, "tolerance 1e-8;");
    proposal.advice = fmt::format(
        "A tolerance of {:g} is below round-off. {}. This loosens the tolerance: compare the "
        "results.",
        real_of(entry, "set.tolerance", 0), append_to(proposal.change.where, proposal.change.text));
    const double reached = use.solves.final_residual.value_or(1);
    if (reached >= 0 && reached < sensible_tolerance) {
        // Solves start from a residual of some 1e-2.
        const auto decades = [](double residual) { return std::log10(1e-2 / residual); };
        proposal.gain_s =
            limited_s * (1 - decades(sensible_tolerance) / decades(std::max(reached, 1e-20)));
    }
    proposal.basis =
        "The part of those solves that lay below 1e-8, at a steady rate of convergence.";
}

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
    const double limit = use.setting("maxIter", default_limit);
    const double hit_share = ratio(use.solves.limit_hits, use.solves.solves);
    const auto* unreachable = unreachable_entry(use);
    // A few solves from a poor first guess are normal. With minIter at the limit, it is meant. And
    // a slow method that runs into the default limit is linear-solver-cost's.
    if (hit_share < 0.1 || use.solves.limit_hits < 3 || use.setting("minIter", 0) >= limit ||
        (unreachable == nullptr && limit >= default_limit && better_solver(use))) {
        return;
    }
    const double limited_s =
        use.cost_s * std::min(ratio(hit_share * limit, use.iterations_per_solve()), 1.0);
    Proposal proposal("max-iterations-hit", case_owners);
    proposal.details = {{"field", use.fields.front()}, {"solver", use.solver}};
    proposal.evidence = fmt::format(
        "{} of {} for {} stopped at maxIter {:g}, and took {}.", count(use.solves.limit_hits),
        counted(use.solves.solves, "solve"), name_list(use.fields), limit, review.cost(limited_s));
    if (const auto residual = use.solves.final_residual; residual && std::isfinite(*residual)) {
        proposal.evidence += fmt::format(" The last ended at a residual of {:.1e}.", *residual);
    }
    if (unreachable != nullptr) {
        advise_tolerance(use, *unreachable, limited_s, proposal);
    } else if (limit < default_limit) {
        advise_higher_limit(use, proposal);
    } else {
        advise_mesh_check(use, limited_s, proposal);
    }
    proposal.at_least = hit_share >= 0.5 ? Severity::medium : Severity::low;
    review.add(std::move(proposal));
}

}  // namespace

void max_iterations_hit(Review& review) {
    for (const auto& use : review.solvers) {
        examine(review, use);
    }
}

}  // namespace foamscope::analysis::rules
