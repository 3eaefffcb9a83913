#include "cli/map/verdict.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/placement/saving.h"
#include "analysis/render/words.h"

namespace foamscope::cli::map {
namespace {

// Two runs of one case differ by more.
constexpr double least_noticed_share = 0.01;

Verdict unmeasured_verdict(const Input& input) {
    if (input.run) {
        return {"other-machine",
                "It cannot be known from this capture, which had other hosts or subdomains.",
                "A lower cost saves time only if ranks wait for messages between hosts. Record a "
                "run on this machine to find out."};
    }
    return {"no-capture", "It cannot be known without a capture.",
            "A lower cost saves time only if ranks wait for messages between hosts, and often "
            "they do not. Record a run, and map that."};
}

Verdict measured_verdict(const Input& input, const Target& target, const Trial& chosen) {
    const auto saving = analysis::saving_of(*input.run, *target.job, chosen.placement);
    const double run_s = input.run->overview.wall_s.value_or(0);
    Verdict verdict{"estimated",
                    "",
                    saving.basis,
                    saving.time_s,
                    saving.between_hosts_s,
                    input.run->overview.wall_s};
    const auto amount =
        fmt::format("{} of the run's {} ({})", analysis::duration(std::abs(saving.time_s)),
                    analysis::duration(run_s), analysis::percent(std::abs(saving.time_s), run_s));
    if (saving.time_s > least_noticed_share * run_s) {
        verdict.summary = "An estimated " + amount + ".";
    } else if (saving.time_s < -least_noticed_share * run_s) {
        verdict.reason = "worse";
        verdict.summary = "Nothing: this placement would add an estimated " + amount + ".";
    } else {
        verdict.reason = "negligible";
        verdict.summary = saving.time_s > 0
                              ? "Nothing that you would notice: an estimated " + amount + "."
                              : "Nothing, by the time that the capture measured between hosts.";
    }
    return verdict;
}

}  // namespace

Verdict verdict_on(const Input& input, const Target& target, const Trials& trials) {
    const auto& chosen = trials.chosen;
    auto verdict = target.job ? measured_verdict(input, target, chosen) : unmeasured_verdict(input);
    const auto save_nothing = [&](const char* reason, const std::string& why) {
        verdict = {reason, "Nothing: " + why, "", 0.0, verdict.between_hosts_s, verdict.run_s};
    };
    if (!target.machine.hosts.empty() && target.hosts_in(target.present) == 1 &&
        target.hosts_in(chosen.placement) == 1) {
        save_nothing("one-host", "all ranks are on one host, so no message crosses a network.");
        if (chosen.quality.cost < trials.present.cost) {
            verdict.basis = "What nearer cores gain within a host is not estimated.";
        }
    } else if (chosen.placement == target.present) {
        save_nothing("already-well-placed",
                     chosen.strategy == mapping::strategies().back().name
                         ? "the ranks are already well placed, and no better placement was found."
                         : "this strategy leaves the ranks where they are.");
    } else if (!target.job && chosen.quality.cost > trials.present.cost &&
               chosen.quality.load_balance <= trials.present.load_balance) {
        verdict.reason = "worse";
        verdict.summary = "Nothing: this placement costs more than the present one.";
        verdict.basis.clear();
    }
    return verdict;
}

}  // namespace foamscope::cli::map
