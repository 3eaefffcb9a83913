#include "analysis/trace/waits.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/render/words.h"
#include "analysis/trace/episodes.h"
#include "analysis/trace/timeline.h"
#include "analysis/trace/wait_sums.h"

namespace foamscope::analysis {
namespace {

// Below this, the calls whose partners were found say too little about the others.
constexpr double least_matched_share = 0.25;
constexpr double nearly_all = 0.99;

// Keeps the timeline of the traced step whose length is nearest to the median step's.
class TypicalWindow {
public:
    explicit TypicalWindow(const Profile& profile) : profile_(profile) {
        std::vector<double> walls_s;
        walls_s.reserve(profile.series.size());
        for (const auto& step : profile.series) {
            walls_s.push_back(step.wall_s);
        }
        std::ranges::sort(walls_s);
        median_s_ = walls_s.empty() ? 0 : walls_s[walls_s.size() / 2];
    }

    void consider(const trace::Episode& episode) {
        const auto& lane = episode.lanes.front();
        if (!episode.of_steps) {
            take_if_better(episode, 0, -static_cast<double>(lane.end_ns - lane.begin_ns), {});
            return;
        }
        const auto& series = profile_.series;
        const auto from =
            std::ranges::lower_bound(series, episode.first_window, {}, &StepSums::record);
        const auto to =
            std::ranges::upper_bound(series, episode.last_window, {}, &StepSums::record);
        const auto distance = [&](const StepSums& step) {
            const bool is_cut = episode.is_cut && step.record == episode.last_window;
            return std::abs(step.wall_s - median_s_) + (is_cut ? median_s_ : 0);
        };
        if (const auto best = std::ranges::min_element(from, to, {}, distance); best != to) {
            take_if_better(episode, best->record, distance(*best), best->index);
        }
    }

    Timeline timeline;

private:
    void take_if_better(const trace::Episode& episode, std::uint64_t window, double distance,
                        std::optional<std::int64_t> step) {
        if (distance < best_) {
            best_ = distance;
            timeline = trace::timeline_of(episode, window, profile_.selection.ranks);
            timeline.step = step;
        }
    }

    const Profile& profile_;
    double median_s_ = 0;
    double best_ = std::numeric_limits<double>::infinity();
};

std::string method_of(const TraceCoverage& coverage, const trace::Reading& reading,
                      const Overview& overview) {
    if (!coverage.estimated) {
        return "The whole run was traced.";
    }
    // The end of the run is a window of its own, but no step.
    const auto windows = [&](std::uint64_t number) {
        return overview.steps ? counted(std::min(number, *overview.steps), "step")
                              : counted(number, "slice") + " of 0.1 s";
    };
    auto text = "Estimated from traces of " + windows(coverage.windows) + ", " +
                percent(coverage.time_share, 1) +
                " of the run: each rank's measured MPI time in each scope is split as it was in "
                "the traces.";
    if (reading.hit_limit) {
        text += " The capture has traces of " + windows(reading.traced_windows) +
                "; --trace-events reads more of them.";
    }
    if (coverage.matched_share < nearly_all) {
        text += " Partners were found for " + percent(coverage.matched_share, 1) +
                " of the traced MPI time.";
    }
    return text;
}

}  // namespace

std::string_view name_of(WaitKind kind) {
    constexpr std::array<std::string_view, wait_kinds> names{
        "late_sender", "late_receiver", "wait_at_collective", "late_broadcast"};
    return names[static_cast<std::size_t>(kind)];
}

std::optional<Waits> analyse_waits(Profile& profile, const Overview& overview,
                                   const WaitLimits& limits, const Progress& progress) {
    trace::WaitSums sums(profile);
    TypicalWindow typical(profile);
    const auto reading = trace::for_each_episode(profile, limits.events, progress,
                                                 [&](const trace::Episode& episode) {
                                                     sums.add(episode);
                                                     typical.consider(episode);
                                                 });
    profile.problems.insert(profile.problems.end(), reading.problems.begin(),
                            reading.problems.end());

    auto waits = sums.extended(overview.wall_s.value_or(0), limits.culprits);
    auto& coverage = waits.coverage;
    if (waits.ranks.empty() || coverage.matched_share < least_matched_share) {
        return std::nullopt;
    }
    coverage.estimated = coverage.time_share < nearly_all || coverage.matched_share < nearly_all;
    coverage.method = method_of(coverage, reading, overview);
    coverage.clocks = reading.clocks;
    coverage.max_clock_offset_s = reading.max_clock_offset_s;
    coverage.max_clock_drift = reading.max_clock_drift;
    waits.timeline = std::move(typical.timeline);
    if (overview.efficiency && overview.efficiency->communication > 0) {
        // No network makes a run shorter than its busiest rank's work.
        const double communication = overview.efficiency->communication;
        waits.transfer = std::max(1 - sums.transfer_share(), communication);
        waits.serialisation = communication / *waits.transfer;
    }
    return waits;
}

}  // namespace foamscope::analysis
