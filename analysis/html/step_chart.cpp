#include <algorithm>

#include "analysis/html/charts.h"
#include "analysis/scopes.h"

namespace foamscope::analysis::html {
namespace {

// Whether an axis can be in the steps' own numbers. A solver that restarts its time repeats them,
// and a browser cannot tell huge ones apart.
bool is_numbered_in_order(const std::vector<StepSums>& series) {
    constexpr std::int64_t largest = 1'000'000'000'000;
    auto expected = std::clamp(series.front().index, -largest, largest);
    return std::ranges::all_of(series, [&](const auto& step) { return step.index == expected++; });
}

void drop_empty(std::vector<Series>& all) {
    std::erase_if(all, [](const Series& series) {
        return std::ranges::all_of(series.seconds, [](double seconds) { return seconds == 0; });
    });
}

}  // namespace

StepAxis step_axis(const Diagnosis& diagnosis, const std::vector<GridColumn>& columns) {
    const auto& series = diagnosis.profile.series;
    const bool in_order = is_numbered_in_order(series);
    StepAxis axis;
    axis.of_steps = diagnosis.overview.steps.value_or(0) > 0;
    axis.title = std::string(axis.of_steps ? "Step" : "Slice of wall time") +
                 (in_order ? "" : ", counted as recorded");
    const auto origin = in_order ? series.front().index : 1;
    for (const auto& [first, count] : columns) {
        const auto& last = series[first + count - 1];
        axis.groups.push_back({origin + static_cast<std::int64_t>(first), count,
                               series[first].index, last.index, last.time});
    }
    return axis;
}

std::optional<StepChart> step_chart_of(const Diagnosis& diagnosis) {
    const auto& series = diagnosis.profile.series;
    if (series.empty()) {
        return std::nullopt;
    }
    StepChart chart;
    chart.parts = {{"Compute", 0}, {"MPI", 1}, {"I/O", 2}};
    for (std::size_t phase = 0; phase < format::phase_count; ++phase) {
        chart.phases.push_back(
            {std::string(phase_title(static_cast<format::ScopeKind>(phase))), phase});
    }

    std::vector<GridColumn> bars;
    const auto size = (series.size() - 1) / max_bars + 1;
    for (std::size_t first = 0; first < series.size(); first += size) {
        bars.push_back({first, std::min(size, series.size() - first)});
        const auto steps = static_cast<double>(bars.back().count);
        Times mean;
        std::array<double, format::phase_count> phase_s{};
        double longest_s = 0;
        for (auto index = first; index < first + bars.back().count; ++index) {
            mean += series[index].mean / steps;
            longest_s = std::max(longest_s, series[index].wall_s);
            for (std::size_t phase = 0; phase < phase_s.size(); ++phase) {
                phase_s[phase] += series[index].phase_s[phase] / steps;
            }
        }
        chart.parts[0].seconds.push_back(mean.compute_s);
        chart.parts[1].seconds.push_back(mean.mpi_s);
        chart.parts[2].seconds.push_back(mean.io_s);
        for (auto& phase : chart.phases) {
            phase.seconds.push_back(phase_s[phase.colour]);
        }
        chart.longest_s.push_back(longest_s);
    }
    drop_empty(chart.parts);
    drop_empty(chart.phases);
    chart.axis = step_axis(diagnosis, bars);
    return chart;
}

}  // namespace foamscope::analysis::html
