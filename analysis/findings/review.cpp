#include "analysis/findings/review.h"

#include <algorithm>
#include <cmath>

#include "analysis/diagnosis.h"

namespace foamscope::analysis::rules {
namespace {

// Two runs of one job on a cluster differ by some 5%, so a smaller gain could not be confirmed.
constexpr double low_share = 0.05;
constexpr double medium_share = 0.10;
constexpr double high_share = 0.25;

}  // namespace

Review::Review(const Diagnosis& diagnosis)
    : whole(diagnosis),
      profile(diagnosis.profile),
      waits(diagnosis.waits ? &*diagnosis.waits : nullptr),
      wall_s(diagnosis.overview.wall_s.value_or(0)),
      startup_s(diagnosis.overview.startup_s),
      steps(diagnosis.overview.steps.value_or(0)),
      balance(balance_of(profile, wall_s, steps > 0)),
      network(network_of(profile, balance, waits, wall_s)),
      hosts(hosts_of(profile)),
      solvers(solver_uses_of(profile, network.transfer_share)) {}

bool Review::add(Proposal proposal) {
    const double lead_s = proposal.reach == Reach::startup ? startup_s.value_or(0) : 0;
    const double limit_s = proposal.reach == Reach::startup ? lead_s : wall_s;
    proposal.gain_s = std::isnan(proposal.gain_s) ? 0 : std::clamp(proposal.gain_s, 0.0, limit_s);
    const double share = ratio(proposal.gain_s, wall_s + lead_s);
    if (share < low_share && !proposal.at_least) {
        return false;
    }
    const auto by_gain = share >= high_share     ? Severity::high
                         : share >= medium_share ? Severity::medium
                                                 : Severity::low;
    proposal.severity =
        std::min(std::max(by_gain, proposal.at_least.value_or(Severity::low)), proposal.at_most);
    if (!proposal.doubt.empty()) {
        proposal.severity = Severity::low;
        proposal.evidence += " " + proposal.doubt;
        proposal.details["tentative"] = "true";
    }
    proposals.push_back(std::move(proposal));
    return true;
}

bool Review::add(Proposal proposal, const SolverUse& use) {
    if (!use.has_cost() && fact(proposal.details, "cause") != "low-limit") {
        proposal.details["gain"] = "unknown";
        proposal.basis = "Iterations are not time, and this log gives no estimate of theirs.";
        if (!proposal.at_least) {
            proposal.at_least = Severity::low;
            proposal.doubt = "That matters only if they take much of the run.";
        }
    } else if (use.logged && proposal.gain_s > 0) {
        proposal.basis += " Their time is fitted to how the steps' time follows their iterations.";
    }
    return add(std::move(proposal));
}

void Review::rule_out(std::string id, std::vector<Role> roles, std::string reason) {
    ruled_out.push_back({std::move(id), std::move(roles), std::move(reason)});
}

const Proposal* Review::found(std::string_view id, const std::string& key,
                              std::string_view value) const {
    const auto match = std::ranges::find_if(proposals, [&](const Proposal& proposal) {
        return proposal.id == id && (key.empty() || fact(proposal.details, key) == value);
    });
    return match == proposals.end() ? nullptr : &*match;
}

bool Review::cores_were_shared() const {
    return std::ranges::any_of(
        std::array{found("oversubscribed"), found("slow-rank", "cause", "shared-core")},
        [](const Proposal* proposal) { return proposal != nullptr && !proposal->may_be_chance; });
}

double Review::misplaced_s() const {
    const auto* proposal = found("poor-placement");
    return proposal == nullptr || proposal->may_be_chance ? 0 : proposal->gain_s;
}

void Review::allow_for_chance(Proposal& proposal, double chance_share) const {
    // Any program that wakes up may take a core for this long.
    constexpr double hiccup_s = 0.1;
    proposal.may_be_chance =
        is_short() && proposal.gain_s < std::max(chance_share * wall_s, hiccup_s);
}

std::string Review::cost(double seconds) const {
    return fmt::format("{} ({} of the run)", duration(seconds), share(seconds, wall_s));
}

std::string Review::cost(const SolverUse& use, double seconds) const {
    if (!use.has_cost()) {
        return "a time that the log does not tell";
    }
    return (use.logged ? "an estimated " : "") + cost(seconds);
}

const format::Entries& Review::section(const std::string& name, const std::string& key,
                                       std::string_view value) const {
    static const format::Entries none;
    for (auto [at, end] = profile.sections.equal_range(name); at != end; ++at) {
        if (key.empty() || fact(at->second, key) == value) {
            return at->second;
        }
    }
    return none;
}

std::uint64_t Review::steps_with(format::ScopeKind phase) const {
    const auto index = static_cast<std::size_t>(phase);
    double sum = 0;
    double squares = 0;
    for (const auto& step : profile.series) {
        sum += step.phase_s[index];
        squares += step.phase_s[index] * step.phase_s[index];
    }
    // Weighting each step by its own time keeps the many that do next to nothing out of the mean.
    const double usual_s = ratio(squares, sum);
    return static_cast<std::uint64_t>(std::ranges::count_if(
        profile.series, [&](const StepSums& step) { return step.phase_s[index] > usual_s / 10; }));
}

}  // namespace foamscope::analysis::rules
