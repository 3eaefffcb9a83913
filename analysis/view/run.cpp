#include "analysis/view/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/load.h"
#include "analysis/view/geometry.h"
#include "analysis/view/parts.h"
#include "format/location.h"

namespace foamscope::analysis::view {
namespace {

// A lost rank gets a row too, so a few bytes could otherwise ask for billions.
void check_rank_count(const Profile& profile) {
    constexpr std::size_t always = 16'384;
    constexpr std::size_t for_each_present = 16;
    const auto present = profile.traced_ranks.size();
    if (profile.rank_count > std::max(always, for_each_present * present)) {
        throw format::CaptureError(
            profile.path,
            fmt::format("it holds only {} of its {} ranks; to view a run of more than {} ranks, "
                        "the files of one in {} are needed",
                        present, profile.rank_count, always, for_each_present));
    }
}

// In a collective, any rank may wait for any other, which is more links than a picture can show.
std::size_t culprits_for(std::uint32_t ranks) {
    constexpr std::size_t most_links = 16'384;
    return std::max<std::size_t>(most_links / std::max(ranks, 1U), 2);
}

}  // namespace

Run::Run(const std::filesystem::path& capture, const Progress& progress)
    : Run(capture, {}, progress) {}

Run::Run(const std::filesystem::path& capture, const Selection& selection, const Progress& progress,
         const Limits& limits)
    : parts_(std::make_unique<Parts>()) {
    HistoryBuilder history(selection, limits);
    GeometryBuilder geometry;
    auto profile = load_profile(
        capture, {.selection = selection,
                  .progress = progress,
                  .on_steps = [&](const AddedSteps& steps) { history.add(steps); },
                  .on_subdomain = [&](std::uint32_t rank,
                                      const auto& facts) { geometry.add(rank, facts); }});
    check_rank_count(profile);

    auto& parts = *parts_;
    parts.history = std::move(history).finish(profile);
    parts.clock = clock_of(profile.series);
    for (const auto [first, count] : parts.history.columns) {
        parts.times.push_back(parts.clock.times[first + count - 1]);
    }
    parts.hosts = hosts_of(profile);
    parts.regions = geometry.regions(profile.rank_count);
    parts.regions_left_out = geometry.region_count() - parts.regions.size();
    parts.culprits = culprits_for(profile.rank_count);
    parts.diagnosis = diagnose(std::move(profile), {.culprits = parts.culprits}, progress);
    parts.graph = graph_of(parts.diagnosis, parts.hosts, parts.regions);
    parts.waits = std::make_unique<StepWaits>(parts.history, parts.diagnosis);
    for (const auto& [rank, steps] : parts.history.ranks) {
        parts.courses.try_emplace(rank, rank, steps, *parts.waits);
    }
}

Run::~Run() = default;

const Diagnosis& Run::diagnosis() const { return parts_->diagnosis; }
std::uint32_t Run::rank_count() const { return parts_->diagnosis.profile.rank_count; }
const std::vector<double>& Run::times() const { return parts_->times; }
const Graph& Run::graph() const { return parts_->graph; }
const Texts& Run::hosts() const { return parts_->hosts.names; }
const Regions& Run::regions() const { return parts_->regions; }

std::size_t Run::step_at(double time) const { return step_of_entry(parts_->clock.entry_at(time)); }

Moment Run::moment_at(Span span, double time) const {
    const bool is_outside = span != Span::whole_run && !parts_->clock.covers(time);
    return {span, step_at(time), is_outside ? std::optional(time) : std::nullopt};
}

std::size_t Run::step_of_entry(std::size_t entry) const {
    const auto& columns = parts_->history.columns;
    const auto after = std::ranges::upper_bound(columns, entry, {}, &GridColumn::first);
    return after == columns.begin() ? 0 : static_cast<std::size_t>(after - columns.begin()) - 1;
}

}  // namespace foamscope::analysis::view
