#include "analysis/html/charts.h"
#include "analysis/html/html.h"
#include "analysis/html/markup.h"
#include "analysis/log/render.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::logs {
namespace {

html::StepChart chart_of(const Log& log) {
    const auto& steps = log.steps;
    const bool in_order = steps.back().number - steps.front().number + 1 == steps.size();
    html::StepChart chart;
    chart.axis.title = in_order ? "Step" : "Step, counted as selected";
    chart.parts = {{"On the CPU", 0}, {"Off the CPU", 1}};
    const auto size = (steps.size() - 1) / html::max_bars + 1;
    for (std::size_t first = 0; first < steps.size(); first += size) {
        const auto count = std::min(size, steps.size() - first);
        const auto mean = mean_step(log, first, count);
        chart.axis.groups.push_back(
            {static_cast<std::int64_t>(first + (in_order ? steps.front().number : 1)), count,
             steps[first].number, mean.index, mean.time});
        chart.parts[0].seconds.push_back(std::min(mean.busiest_s, mean.wall_s));
        chart.parts[1].seconds.push_back(std::max(mean.wall_s - mean.busiest_s, 0.0));
        chart.iterations.push_back(static_cast<double>(mean.iterations));
        auto& longest_s = chart.longest_s.emplace_back();
        for (auto index = first; index < first + count; ++index) {
            longest_s = std::fmax(longest_s, steps[index].wall_s);
        }
    }
    // Too little to have been seen is not the same as none.
    if (log.clock() == WallClock::execution_time) {
        chart.parts.pop_back();
    }
    return chart;
}

}  // namespace

std::string render_html(const LogDiagnosis& found, Role role, bool full) {
    const auto& log = found.log;
    html::Charts charts;
    std::string figures;
    if (!log.steps.empty()) {
        charts.steps = chart_of(log);
        const auto size = charts.steps->axis.groups.front().count;
        const auto means =
            size > 1 ? " Each value is the mean of " + counted(size, "step") + "." : "";
        if (found.diagnosis.overview.wall_s) {
            figures += html::figure("steps", "Time per step", std::string(clock_note(log)) + means);
        }
        if (!log.solvers.empty()) {
            figures +=
                html::figure("iterations", "Iterations per step", "Of all linear solvers." + means);
        }
    }
    return html::page_of(
        found.diagnosis.profile, charts, role,
        [&](Role tab) { return report_for(tab, found, full); },
        [&](Role /*tab*/) { return figures; });
}

}  // namespace foamscope::analysis::logs
