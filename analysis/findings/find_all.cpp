#include <algorithm>
#include <array>
#include <cctype>

#include "analysis/diagnosis.h"
#include "analysis/findings/rules.h"

namespace foamscope::analysis {
namespace {

using namespace rules;

// Causes come before their symptoms: a rule leaves alone what an earlier one has explained.
constexpr std::array all_rules{poor_placement,       oversubscribed,         slow_rank,
                               unbound_ranks,        load_imbalance,         halo_volume,
                               large_local_messages, reduction_latency,      max_iterations_hit,
                               gamg_coarsest_level,  too_few_cells_per_rank, mesh_ordering,
                               linear_solver_cost,   mesh_motion_cost,       write_cost,
                               memory_growth,        slowdown_over_time,     function_object_cost,
                               startup_cost};

void set_aside_chance(Review& review) {
    for (const auto& proposal : review.proposals) {
        if (proposal.may_be_chance) {
            review.rule_out(proposal.id, {Role::developer, Role::hpc},
                            fmt::format("It is too early to act on this: {} In a run of {}, a busy "
                                        "spell of the machine could cause that.",
                                        proposal.evidence, duration(review.wall_s)));
        }
    }
    std::erase_if(review.proposals, [](const Proposal& each) { return each.may_be_chance; });
}

// The gain of the proposals that are beyond doubt and have this reach.
double gain_of(const Review& review, Reach reach) {
    double gain_s = 0;
    for (const auto& proposal : review.proposals) {
        if (proposal.reach == reach && proposal.doubt.empty()) {
            const double left = reach == Reach::everything ? 1 - ratio(gain_s, review.wall_s) : 1;
            gain_s += proposal.gain_s * left;
        }
    }
    return gain_s;
}

double combined_gain(const Review& review) {
    const double parts_s = std::min(gain_of(review, Reach::own_part), review.wall_s);
    return parts_s + gain_of(review, Reach::everything) * (1 - ratio(parts_s, review.wall_s)) +
           gain_of(review, Reach::startup);
}

std::string healthy_verdict(const Review& review) {
    const auto& profile = review.profile;
    if (review.is_log()) {
        return "As far as its log can show, there is nothing worth changing in this run.";
    }
    if (!profile.complete) {
        return "In what was recorded, there is nothing worth changing.";
    }
    if (!profile.selection.has_all_steps() || !profile.selection.ranks.is_everything()) {
        return "In this part of the run, there is nothing worth changing.";
    }
    return review.is_short() ? "As far as so short a run can show, there is nothing worth changing."
                             : "There is nothing worth changing in this run.";
}

// `worst` is one of the findings, and `saved` a share of the run.
std::string verdict_on(const Finding& worst, double saved) {
    auto reason = worst.title;
    reason[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(reason[0])));
    if (saved < 0.05) {
        return "This run needs attention: " + reason;
    }
    return fmt::format("About {} of this run's computing time could be saved: {}",
                       share(std::min(saved, 0.99), 1), reason);
}

}  // namespace

Findings find_all(const Diagnosis& diagnosis, const Calibration* machine) {
    if (diagnosis.overview.wall_s.value_or(0) <= 0 || diagnosis.overview.steps == 0U) {
        return {{}, {}, "Too little of this run was recorded to judge it."};
    }
    Review review(diagnosis);
    for (const auto rule : all_rules) {
        rule(review);
    }
    if (machine != nullptr) {
        memory_bandwidth(review, *machine);
    }
    return conclude(review);
}

Findings rules::conclude(Review& review) {
    Findings findings;
    set_aside_chance(review);
    findings.gain_s = combined_gain(review);
    const double lead_s =
        review.found("startup-cost") != nullptr ? review.startup_s.value_or(0) : 0;
    const double saved = ratio(findings.gain_s, review.wall_s + lead_s);

    const auto worst = std::ranges::max_element(review.proposals, {}, [](const Proposal& each) {
        return std::tuple(each.severity, each.doubt.empty(), each.gain_s);
    });
    const bool is_healthy =
        worst == review.proposals.end() || (worst->severity == Severity::low && saved < 0.1);
    findings.verdict = is_healthy ? healthy_verdict(review) : verdict_on(*worst, saved);

    for (auto& proposal : review.proposals) {
        // An engineer is told to act only on what the verdict stands for.
        if (is_healthy || !proposal.doubt.empty()) {
            std::erase(proposal.roles, Role::engineer);
        }
        findings.found.push_back(static_cast<Finding&&>(proposal));
    }
    std::ranges::stable_sort(findings.found, std::greater{}, &Finding::gain_s);
    findings.ruled_out = std::move(review.ruled_out);
    return findings;
}

}  // namespace foamscope::analysis
