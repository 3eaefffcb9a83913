#include "analysis/compare/difference.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/compare/setup.h"
#include "analysis/findings/placement.h"

namespace foamscope::analysis::compare {
namespace {

bool has_more_ranks_than_cpus(const Run& run) {
    const auto hosts = rules::hosts_of(run.profile);
    return std::any_of(hosts.begin(), hosts.end(), [](const auto& host) {
        return !host.crowded.empty() || (host.allowed > 0 && host.ranks.size() > host.allowed);
    });
}

// What the slower run lost to other processes is the machine's doing. If the ranks were placed
// otherwise, though, it may be the very effect that is asked about.
double noise_between(const Run& faster, const Run& slower) {
    const auto changed = changed_settings(std::array{&faster, &slower});
    if (std::any_of(changed.begin(), changed.end(),
                    [](const Setting& setting) { return setting.is_placement; })) {
        return usual_noise;
    }
    // What ranks lose to each other, they lose in every run.
    const double own = has_more_ranks_than_cpus(faster) ? lost_share_of(faster) : 0;
    const double delay = (1 - own) / (1 - lost_share_of(slower));
    return (1 + usual_noise) * std::max(delay, 1.0) - 1;
}

Verdict verdict_of(const Difference& difference) {
    const auto [low, high] =
        difference.interval.value_or(Interval{difference.ratio, difference.ratio});
    if (low > 1 + difference.noise) {
        return Verdict::slower;
    }
    return high < 1 / (1 + difference.noise) ? Verdict::faster : Verdict::unclear;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
    constexpr std::array<std::string_view, 3> names{"faster", "unclear", "slower"};
    return names.at(static_cast<std::size_t>(verdict));
}

Difference difference_of(const Side& before, const Side& after, std::optional<double> noise) {
    Difference difference;
    difference.has_repeats = before.runs.size() + after.runs.size() > 2;
    const auto interval_of = [&](const Quantity& quantity, auto over_runs, auto over_steps) {
        return difference.has_repeats
                   ? over_runs(before.totals(quantity), after.totals(quantity))
                   : over_steps(before.aligned[0].at(quantity), after.aligned[0].at(quantity));
    };
    difference.ratio = after.total(wall_time) / before.total(wall_time);
    difference.interval = interval_of(wall_time, ratio_over_runs, ratio_over_steps);
    if (noise || difference.has_repeats) {
        difference.noise = noise.value_or(0);
    } else {
        difference.noise = difference.ratio > 1 ? noise_between(before.runs[0], after.runs[0])
                                                : noise_between(after.runs[0], before.runs[0]);
    }
    difference.verdict = verdict_of(difference);

    for (const auto& [quantity, values] : before.aligned[0]) {
        Part part{quantity, before.total(quantity), after.total(quantity), {}};
        if (quantity != wall_time && quantity.kind != Quantity::Kind::iterations &&
            part.before + part.after > 0) {
            part.interval = interval_of(quantity, difference_over_runs, difference_over_steps);
            difference.parts.push_back(std::move(part));
        }
    }
    std::stable_sort(difference.parts.begin(), difference.parts.end(),
                     [](const Part& one, const Part& other) {
                         return std::abs(one.change()) > std::abs(other.change());
                     });
    return difference;
}

}  // namespace foamscope::analysis::compare
