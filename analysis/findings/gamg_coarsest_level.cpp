// GAMG's coarsest level: too large to solve quickly, or spread over too many ranks.
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

struct Coarsest {
    Times time;  // The mean over ranks.
    double busiest_s = 0;
    double call_share = 0;
    std::string field;  // That spends most there.
};

Coarsest coarsest_of(const Review& review) {
    const auto& scopes = review.profile.scopes;
    Coarsest coarsest;
    std::vector<std::size_t> indices;
    double all_calls = 0;
    double most_s = 0;
    for (std::size_t index = 0; index < scopes.size(); ++index) {
        const auto& sums = scopes[index];
        all_calls += static_cast<double>(sums.mpi_calls);
        if (sums.scope.kind != format::ScopeKind::coarsest_level) {
            continue;
        }
        indices.push_back(index);
        coarsest.time += sums.self / static_cast<double>(review.profile.ranks.size());
        coarsest.call_share += static_cast<double>(sums.mpi_calls);
        if (sums.self.total_s() > most_s) {
            most_s = sums.self.total_s();
            coarsest.field = scopes[sums.scope.parent].scope.name;
        }
    }
    coarsest.call_share = ratio(coarsest.call_share, all_calls);
    coarsest.busiest_s = spread_of(review.balance.ranks, [&](const RankWork& rank) {
                             return rank.time_in(indices).compute_s;
                         }).most;
    return coarsest;
}

std::string gamg_setting(const SolverUse& use, const std::string& keyword) {
    return use.solver == "GAMG" ? keyword : "preconditioner." + keyword;
}

void advise_smaller_level(const Review& review, const SolverUse& use, const Coarsest& coarsest,
                          Proposal& proposal) {
    const double cells = use.setting(gamg_setting(use, "nCellsInCoarsestLevel"), 10);
    proposal.details["cause"] = "too-large";
    proposal.evidence += fmt::format(" nCellsInCoarsestLevel is {:g}.", cells);
    proposal.title =
        fmt::format("The multigrid solver for {} stops coarsening too early.", use.fields[0]);
    proposal.action = "Let the solver coarsen down to 10 cells.";
    proposal.change = change_gamg_levels(review.profile, use,
                                         "nCellsInCoarsestLevel 10;\ndirectSolveCoarsest no;");
    proposal.gain_s = 0.7 * coarsest.busiest_s;
    proposal.basis = "70% of its computing time; the further levels would take the rest.";
}

void advise_gathering(const Review& review, const SolverUse& use, double transfer_s,
                      Proposal& proposal) {
    proposal.details["cause"] = "communication";
    proposal.title =
        fmt::format("The multigrid solver for {} keeps all cores talking about its smallest level.",
                    use.fields[0]);
    proposal.action = "Have that level solved on one core.";
    // One master for thousands of ranks would itself be the bottleneck.
    proposal.change =
        change_gamg_levels(review.profile, use,
                           review.profile.rank_count > 1024
                               ? "processorAgglomerator masterCoarsest;\nnProcessorsPerMaster "
                                 "128;\nnCellsInMasterLevel 1;"
                               : "processorAgglomerator masterCoarsest;");
    proposal.gain_s = 0.7 * transfer_s;
    proposal.basis = "70% of its MPI time, waiting apart; gathering the level would take the rest.";
}

}  // namespace

void gamg_coarsest_level(Review& review) {
    const auto coarsest = coarsest_of(review);
    const auto use = std::ranges::find_if(review.solvers, [&](const SolverUse& each) {
        return each.solver.starts_with("GAMG") &&
               std::ranges::find(each.fields, coarsest.field) != each.fields.end();
    });
    if (use == review.solvers.end() ||
        review.found("max-iterations-hit", "cause", "unreachable-tolerance") != nullptr) {
        return;
    }
    const bool is_explained = review.cores_were_shared() || review.misplaced_s() > 0 ||
                              review.found("reduction-latency") != nullptr ||
                              review.found("halo-volume") != nullptr;
    const double transfer_s =
        is_explained ? 0 : coarsest.time.mpi_s * review.network.transfer_share;
    const auto setting = [&](const char* keyword) {
        return use->entries.empty()
                   ? ""
                   : text_of(*use->entries[0], "set." + gamg_setting(*use, keyword));
    };
    const bool is_large = use->setting(gamg_setting(*use, "nCellsInCoarsestLevel"), 10) > 10 ||
                          switch_of({{"", setting("directSolveCoarsest")}}, "", false);

    Proposal proposal("gamg-coarsest-level", everyone);
    proposal.details["field"] = use->fields.front();
    proposal.evidence = fmt::format("GAMG's coarsest level took {}, of which {} was MPI.",
                                    review.cost(coarsest.time.total_s()),
                                    share(coarsest.time.mpi_s, coarsest.time.total_s()));
    if (is_large && coarsest.busiest_s >= transfer_s) {
        advise_smaller_level(review, *use, coarsest, proposal);
    } else if (setting("processorAgglomerator").empty() && transfer_s > review.wall_s / 10) {
        advise_gathering(review, *use, transfer_s, proposal);
    }
    proposal.advice = append_to(proposal.change.where, proposal.change.text);
    if (!review.add(std::move(proposal)) && coarsest.time.total_s() < review.wall_s / 10) {
        const auto calls =
            fmt::format("makes {} of the MPI calls, but ", share(coarsest.call_share, 1));
        review.rule_out(
            "gamg-coarsest-level", {Role::developer, Role::hpc},
            fmt::format("Tuning GAMG's coarsest level would not help: it {}takes {} of the run.",
                        coarsest.call_share > 0.1 ? calls : "",
                        share(coarsest.time.total_s(), review.wall_s)));
    }
}

}  // namespace foamscope::analysis::rules
