#include "analysis/backends.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/render/words.h"
#include "analysis/seconds.h"

namespace foamscope::analysis {
namespace {

constexpr std::array calls_of_trees{"MPI_Allreduce", "MPI_Bcast", "MPI_Reduce", "MPI_Barrier"};

// Shares of the run. Trees save only a part of the transfer, so a bound must be larger than a gain.
constexpr double least_transfer_share = 0.05;
constexpr double least_saving_share = 0.01;

// Native MPI served whatever no tree did, also while the trees were off.
void add_served(const std::string& call, const CallSums& all, std::vector<ServedBy>& rows) {
    BackendSums native{all.calls, all.time_s};
    for (auto backend = all.served.size() - 1; backend > 0; --backend) {
        auto sums = all.served[backend];
        // The monitor's own closing calls are served too, but are not among the program's.
        sums.calls = std::min(sums.calls, native.calls);
        sums.time_s = std::min(sums.time_s, native.time_s);
        if (sums.calls > 0) {
            native = {native.calls - sums.calls, native.time_s - sums.time_s};
            rows.push_back({call, format::backend_names[backend], sums});
        }
    }
    if (native.calls > 0) {
        // The remainder also holds the wrappers' cost of each call that a tree served.
        const bool all_were_timed = all.served[0].calls >= native.calls && all.served[0].time_s > 0;
        native.time_s =
            all_were_timed ? std::min(all.served[0].time_s, native.time_s) : native.time_s;
        rows.push_back({call, format::backend_names[0], native});
    }
}

// A trial is written again as its counts grow.
std::vector<CollectiveTrial> trials_of(const Profile& profile) {
    std::map<std::tuple<std::string, std::uint64_t, bool>, CollectiveTrial> latest;
    for (auto [at, end] = profile.sections.equal_range("collective_trial"); at != end; ++at) {
        const auto& facts = at->second;
        const auto text = [&](const char* key) { return fact(facts, key).value_or(""); };
        const auto number = [&](const char* key) { return number_fact(facts, key).value_or(0); };
        if (number("native_ns") > 0 && number("tree_ns") > 0) {
            const bool order_matters = text("order_matters") == "yes";
            latest[{text("call"), number("min_bytes"), order_matters}] = {
                .call = text("call"),
                .min_bytes = number("min_bytes"),
                .max_bytes = number("max_bytes"),
                .order_matters = order_matters,
                .tree_is_faster = text("tree_is_faster") == "yes",
                .best_tree = text("best_tree"),
                .chosen = text("chosen"),
                .native_s = seconds(number("native_ns")),
                .tree_s = seconds(number("tree_ns")),
                .cost_s = seconds(number("cost_ns")),
                .native_calls = number("native_calls"),
                .tree_calls = number("tree_calls")};
        }
    }
    std::vector<CollectiveTrial> trials;
    trials.reserve(latest.size());
    for (auto& entry : latest) {
        trials.push_back(std::move(entry.second));
    }
    return trials;
}

std::string part_of_run(double part_s, double wall_s) {
    return fmt::format("{} ({} of the run)", duration(part_s), whole_percent(part_s, wall_s));
}

void judge_by_trials(Backends& backends, const Profile& profile, double wall_s) {
    double saved_s = 0;
    double missed_s = 0;
    for (const auto& trial : backends.trials) {
        const double gain_s = trial.native_s - trial.tree_s;
        saved_s += gain_s * static_cast<double>(trial.tree_calls) - trial.cost_s;
        if (trial.order_matters && trial.tree_is_faster) {
            missed_s += gain_s * static_cast<double>(trial.native_calls);
        }
    }
    if (!profile.selection.has_all_steps()) {
        backends.verdict = TreeVerdict::served;
        backends.reason =
            "`auto` counts its calls over the whole run, so what it saved in these "
            "steps is not known.";
        return;
    }
    backends.saved_s = saved_s;
    backends.missed_s = missed_s;
    const bool did_help = saved_s >= least_saving_share * wall_s;
    const bool can_help = missed_s >= least_saving_share * wall_s;
    backends.verdict = did_help   ? TreeVerdict::helped
                       : can_help ? TreeVerdict::would_help
                                  : TreeVerdict::did_not_help;
    if (did_help) {
        backends.reason = fmt::format(
            "Trees helped: by `auto`'s own timings against native MPI, they saved an estimated {}.",
            part_of_run(saved_s, wall_s));
    } else if (!can_help) {
        backends.reason =
            "Trees did not help: by `auto`'s own timings against native MPI, they "
            "save less than 1% of the run.";
    }
    if (can_help) {
        backends.reason += fmt::format(
            "{} in the floating-point reductions, which `auto` timed but leaves to native MPI: "
            "`collectives tree` would save an estimated {}, and change the round-off.",
            did_help ? " They would also help" : "Trees would help", part_of_run(missed_s, wall_s));
    }
}

void judge_by_counts(Backends& backends) {
    std::uint64_t all = 0;
    std::uint64_t by_trees = 0;
    for (const auto& row : backends.served) {
        all += row.sums.calls;
        by_trees += row.backend != format::backend_names[0] ? row.sums.calls : 0;
    }
    if (by_trees > 0) {
        backends.verdict = TreeVerdict::served;
        backends.reason = fmt::format(
            "Trees served {} of these {}. This run does not tell whether that was faster than "
            "native MPI; `collectives auto` times both.",
            by_trees == all ? "all" : count(by_trees), counted(all, "call"));
    }
}

void judge_by_transfer(Backends& backends, const Profile& profile, double wall_s) {
    std::set<std::string_view> hosts;
    for (const auto& entry : profile.traced_ranks) {
        hosts.insert(entry.second.host);
    }
    hosts.erase("");
    double time_s = 0;
    for (const auto& row : backends.served) {
        time_s += row.sums.time_s / static_cast<double>(profile.ranks.size());
    }
    const double most_s = backends.transfer_s.value_or(time_s);
    const auto cost = fmt::format("these calls take {}, waiting {}", part_of_run(most_s, wall_s),
                                  backends.transfer_s ? "apart" : "included");
    const bool all_are_known = profile.traced_ranks.size() == profile.rank_count;
    backends.verdict = TreeVerdict::would_not_help;
    if (hosts.size() == 1 && all_are_known) {
        backends.reason = "Trees would not help: all ranks are on one host.";
    } else if (most_s < least_transfer_share * wall_s) {
        backends.reason = "Trees would not help: " + cost + ".";
    } else if (profile.rank_count == 2 && hosts.size() == 2) {
        backends.reason = "Trees would not help: between two ranks there is only one way.";
    } else if (!backends.transfer_s || hosts.size() < 2) {
        backends.verdict = TreeVerdict::unknown;
        backends.reason = fmt::format("Whether trees would help is not known without {}: {}.",
                                      backends.transfer_s ? "all ranks' hosts" : "traces", cost);
    } else {
        backends.verdict = TreeVerdict::would_help;
        backends.reason = fmt::format(
            "Trees can help: over {}, {}. That is the most that they could save. {}"
            "`collectives auto` measures how much they do.",
            counted(hosts.size(), "host"), cost,
            hosts.size() == profile.rank_count
                ? "With one rank on each host, they need a `topology` file to gain anything. "
                : "");
    }
}

}  // namespace

std::string_view name_of(TreeVerdict verdict) {
    constexpr std::array names{"unknown", "would_not_help", "would_help",
                               "served",  "did_not_help",   "helped"};
    return names[static_cast<std::size_t>(verdict)];
}

std::optional<Backends> backends_of(const Profile& profile, const Overview& overview,
                                    const std::optional<Waits>& waits) {
    Backends backends;
    double transfer_s = 0;
    bool is_traced = false;
    for (const std::string call : calls_of_trees) {
        if (const auto sums = profile.calls.find(call); sums != profile.calls.end()) {
            add_served(call, sums->second, backends.served);
        }
        if (waits && waits->calls.contains(call)) {
            transfer_s += waits->calls.at(call).transfer_s;
            is_traced = !waits->ranks.empty();
        }
    }
    const double wall_s = overview.wall_s.value_or(0);
    if (profile.rank_count < 2 || backends.served.empty() || wall_s <= 0) {
        return std::nullopt;
    }
    if (is_traced) {
        backends.transfer_s = transfer_s / static_cast<double>(waits->ranks.size());
    }
    if (const auto found = profile.sections.find("collectives"); found != profile.sections.end()) {
        backends.mode = fact(found->second, "mode").value_or(backends.mode);
    }
    backends.trials = trials_of(profile);
    if (!backends.trials.empty()) {
        judge_by_trials(backends, profile, wall_s);
    } else {
        judge_by_counts(backends);
    }
    if (backends.reason.empty()) {
        judge_by_transfer(backends, profile, wall_s);
    }
    return backends;
}

}  // namespace foamscope::analysis
