// An equation that is solved by a slow method, or further than a steady run needs.
#include "analysis/findings/rules.h"
#include "analysis/findings/tolerance.h"

namespace foamscope::analysis::rules {
namespace {

Proposal about(const Review& review, const SolverUse& use) {
    Proposal proposal("linear-solver-cost", case_owners);
    proposal.details = {{"field", use.fields.front()}, {"solver", use.solver}};
    proposal.evidence = fmt::format("Solving for {} with {} took {}, at {} iterations a solve.",
                                    name_list(use.fields), use.solver, review.cost(use, use.cost_s),
                                    whole_number(use.iterations_per_solve()));
    if (review.steps < 3) {
        proposal.doubt = "The first steps start from a poor guess, so later ones may be quicker.";
    }
    if (use.solves.limit_hits > 0) {
        proposal.evidence += fmt::format(" {} of the solves stopped at maxIter.",
                                         share(static_cast<double>(use.solves.limit_hits),
                                               static_cast<double>(use.solves.solves)));
    }
    return proposal;
}

bool report_method(Review& review, const SolverUse& use) {
    const auto better = better_solver(use);
    // Cells in a poor order are reason enough for GAMG to need many cycles.
    if (!better || (use.solver == "GAMG" && review.found("mesh-ordering") != nullptr)) {
        return false;
    }
    auto proposal = about(review, use);
    advise_better_solver(use, *better, proposal);
    return review.add(std::move(proposal), use);
}

bool report_needless_digits(Review& review, const SolverUse& use) {
    auto proposal = about(review, use);
    proposal.details["cause"] = "tolerance";
    return advise_sensible_tolerance(use, use.cost_s, proposal) &&
           review.add(std::move(proposal), use);
}

// The next iteration of a steady run changes the equation anyway.
bool report_oversolving(Review& review, const SolverUse& use) {
    const bool is_steady = !review.section("algorithm", "name", "SIMPLE").empty() &&
                           review.section("algorithm", "name", "PIMPLE").empty() &&
                           review.section("algorithm", "name", "PISO").empty();
    if (!is_steady || use.entries.size() != 1 || use.setting("relTol", 0) >= 0.005 ||
        use.iterations_per_solve() < 10 ||
        !contains(text_of(review.profile.run, "program"), "imple")) {
        return false;
    }
    auto proposal = about(review, use);
    proposal.details["cause"] = "tolerance";
    proposal.evidence +=
        fmt::format(" The run is steady, and relTol is {:g}.", use.setting("relTol", 0));
    proposal.title = fmt::format(
        "Each iteration solves for {} far more exactly than a steady run needs.", use.fields[0]);
    proposal.action = "Loosen relTol to 0.05, and check that the run converges as before.";
    proposal.change = use.change("relTol 0.05;");
    proposal.advice = fmt::format(
        "{}. This loosens each inner solve, not the converged result; the run may need a few more "
        "iterations.",
        append_to(proposal.change.where, proposal.change.text));
    proposal.gain_s = use.cost_s * 0.6;
    proposal.basis = "The residual would have to fall by 1.3 decades in place of 3 or more.";
    return review.add(std::move(proposal));
}

}  // namespace

void linear_solver_cost(Review& review) {
    for (const auto& use : review.solvers) {
        const auto& field = use.fields.front();
        if (review.found("max-iterations-hit", "field", field) != nullptr ||
            review.found("gamg-coarsest-level", "field", field) != nullptr) {
            continue;
        }
        const bool is_reported = report_needless_digits(review, use) ||
                                 (use.solver == "GAMG" && report_oversolving(review, use)) ||
                                 report_method(review, use) || report_oversolving(review, use);
        if (!is_reported && !use.logged && &use == &review.solvers.front()) {
            review.rule_out(
                "linear-solver-cost", case_owners,
                fmt::format("Another linear solver would gain little: the costliest, for {}, takes "
                            "{} of the run at {} iterations a solve.",
                            name_list(use.fields), share(use.cost_s, review.wall_s),
                            whole_number(use.iterations_per_solve())));
        }
    }
}

}  // namespace foamscope::analysis::rules
