// Steps that take longer and longer, with no more cells or parcels to account for it.
#include <span>

#include "analysis/findings/function_objects.h"
#include "analysis/findings/imbalance.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis::rules {
namespace {

using format::ScopeKind;
using Quarters = std::array<double, 4>;

// A median needs a few steps in each quarter.
constexpr std::size_t least_steps = 12;

// Medians leave out the steps that write, and those that the machine disturbed.
Quarters by_quarter(std::span<const StepSums> steps, auto value) {
    Quarters medians{};
    for (std::size_t quarter = 0; quarter < medians.size(); ++quarter) {
        const auto first = steps.size() * quarter / 4;
        medians[quarter] =
            median_of(steps.subspan(first, steps.size() * (quarter + 1) / 4 - first), value);
    }
    return medians;
}

struct Rise {
    std::span<const StepSums> steps;
    Quarters wall_s;

    [[nodiscard]] double share_in(ScopeKind phase) const {
        const auto times = by_quarter(steps, [&](const StepSums& step) {
            return step.phase_s[static_cast<std::size_t>(phase)];
        });
        return (times.back() - times.front()) / (wall_s.back() - wall_s.front());
    }

    [[nodiscard]] Quarters counts(std::uint64_t StepSums::*size) const {
        return by_quarter(steps,
                          [&](const StepSums& step) { return static_cast<double>(step.*size); });
    }

    // True if the count grew by at least half as much as the time.
    [[nodiscard]] bool follows(std::uint64_t StepSums::*size) const {
        const auto sizes = counts(size);
        return ratio(sizes.back(), sizes.front()) - 1 > (wall_s.back() / wall_s.front() - 1) / 2;
    }
};

// What the simulation itself has more of, if that is why its steps take longer.
std::string_view natural_cause(const Review& review, const Rise& rise) {
    const auto parcels = rise.counts(&StepSums::parcels);
    const auto chemistry = spread_of(review.balance.ranks, [&](const RankWork& rank) {
        return chemistry_time(review.profile, rank);
    });
    if (rise.follows(&StepSums::cells) ||
        (review.balance.cells_change && rise.share_in(ScopeKind::mesh_update) > 0.25)) {
        return "the mesh is being refined";
    }
    if (parcels.back() > parcels.front() &&
        (review.is_log() ? rise.follows(&StepSums::parcels)
                         : rise.share_in(ScopeKind::cloud) > 0.4)) {
        return "there are more particles";
    }
    const bool reacts = chemistry.mean() > review.balance.work.mean() / 5;
    return reacts && rise.share_in(ScopeKind::other) + rise.share_in(ScopeKind::cloud) > 0.5
               ? "more of the mixture reacts"
               : "";
}

void advise(const Review& review, const Rise& rise, Proposal& proposal) {
    const auto functions = function_costs_of(review);
    if (rise.share_in(ScopeKind::function_object) > 0.5 && !functions.empty()) {
        const auto& name = functions.front().name;
        proposal.details = {{"cause", "function-object"}, {"object", name}};
        proposal.evidence +=
            fmt::format(" The rise is in function objects, of which {} costs most.", name);
        proposal.action =
            fmt::format("Switch off the function object {}, or have it mended.", name);
        proposal.change = change_functions({{name, "enabled false;"}});
        proposal.advice =
            fmt::format("{}. Look in it for a list or file that grows with each step.",
                        append_to(proposal.change.where, proposal.change.text));
        return;
    }
    const auto late = rise.steps[rise.steps.size() * 3 / 4].index;
    const auto early = rise.steps[rise.steps.size() / 4].index;
    proposal.change = {"command line", fmt::format("foamscope report --role developer --steps :{}\n"
                                                   "foamscope report --role developer --steps {}:",
                                                   early, late)};
    proposal.advice =
        fmt::format("Compare `foamscope report --steps :{}` with `--steps {}:`. ", early, late);
    if (review.is_log()) {
        proposal.change = {};
        proposal.advice.clear();
    }
    const auto iterations = rise.counts(&StepSums::iterations);
    if ((review.is_log() || rise.share_in(ScopeKind::linear_solver) > 0.5) &&
        rise.follows(&StepSums::iterations)) {
        proposal.details["cause"] = "iterations";
        proposal.evidence +=
            fmt::format(" Its linear solvers went from {} iterations to {}.",
                        whole_number(iterations.front()), whole_number(iterations.back()));
        proposal.action = "Check whether the flow is becoming unstable, or the mesh distorted.";
        proposal.advice +=
            "Watch the residuals and the Courant number, and run checkMesh on a late time.";
        if (review.is_trial()) {
            proposal.doubt = "That is usual while a flow develops, and this run is short.";
        }
        return;
    }
    proposal.details["cause"] = "other";
    if (review.is_log()) {
        proposal.evidence +=
            fmt::format(" Its iterations, {} and then {}, do not explain that.",
                        whole_number(iterations.front()), whole_number(iterations.back()));
        proposal.action =
            "Record a few steps from an early and from a late time, and compare them.";
        proposal.advice =
            "A log cannot tell a growing function object, or more chemistry, from a machine that "
            "slows. Record a few steps from an early and from a late time with the foamScope "
            "function object, and give both to `foamscope compare`.";
    } else {
        proposal.action = "Compare the early steps with the late ones, to see what has slowed.";
        proposal.advice +=
            "If all functions slow alike, suspect the machine: heat, swapping or another job.";
    }
    review.allow_for_chance(proposal, 0.35);
}

}  // namespace

void slowdown_over_time(Review& review) {
    // The first step builds much that the others reuse.
    const std::span series(review.profile.series);
    if (review.steps == 0 || series.size() <= least_steps ||
        review.found("load-imbalance", "trend", "growing") != nullptr) {
        return;
    }
    const auto steps = series.subspan(1);
    const Rise rise{steps, by_quarter(steps, [](const StepSums& step) { return step.wall_s; })};
    const auto& wall_s = rise.wall_s;
    if (wall_s[0] <= 0 || wall_s[3] < 1.3 * wall_s[0] || wall_s[2] < 1.1 * wall_s[0] ||
        wall_s[3] < 0.95 * std::max(wall_s[1], wall_s[2])) {
        return;
    }
    if (const auto cause = natural_cause(review, rise); !cause.empty()) {
        review.rule_out("slowdown-over-time", everyone,
                        fmt::format("The last steps take {:.1f} times as long as the first because "
                                    "{}, which is no fault.",
                                    wall_s[3] / wall_s[0], cause));
        return;
    }
    Proposal proposal("slowdown-over-time", everyone);
    proposal.title = "The steps take longer and longer.";
    proposal.evidence =
        fmt::format("A typical step took {} in the first quarter of the run, and {} in the last.",
                    duration(wall_s[0]), duration(wall_s[3]));
    // Each point of a long log is the mean of several steps.
    const auto count = review.is_log()
                           ? static_cast<std::size_t>(steps.back().index - series.front().index)
                           : steps.size();
    proposal.gain_s = (wall_s[1] + wall_s[2] + wall_s[3] - 3 * wall_s[0]) * ratio(count, 4);
    proposal.basis = "All steps at the pace of the first quarter.";
    advise(review, rise, proposal);
    if (!proposal.details.contains("object")) {
        if (review.cores_were_shared()) {
            return;
        }
        proposal.reach = Reach::everything;
    }
    review.add(std::move(proposal));
}

}  // namespace foamscope::analysis::rules
