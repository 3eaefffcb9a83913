#include "analysis/html/figures.h"

#include <fmt/core.h>

#include "analysis/html/markup.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::html {
namespace {

std::string no_figure(std::string_view title, std::string_view reason) {
    return fmt::format("<div class=\"absent\"><h2>{}</h2><p class=\"faint\">{}</p></div>\n",
                       escaped(title), escaped(reason));
}

std::string steps_figure(std::string_view chart, const Charts& charts, std::string_view note) {
    if (!charts.steps) {
        return no_figure("Time per step", "No step was recorded.");
    }
    const auto& axis = charts.steps->axis;
    std::string text(note);
    if (const auto size = axis.groups.front().count; size > 1) {
        text += fmt::format(" Each bar is the mean of {}, and the line is the longest of them.",
                            counted(size, axis.of_steps ? "step" : "slice"));
    }
    return figure(chart, axis.of_steps ? "Time per step" : "Time, slice by slice", text);
}

std::string heat_map_figure(const Charts& charts) {
    constexpr std::string_view title = "Ranks over the run";
    if (!charts.heat_map) {
        return no_figure(title, "No step was recorded.");
    }
    auto note = fmt::format("Times are for one {}. A stripe is a rank that stands out.",
                            charts.heat_map->axis.of_steps ? "step" : "slice");
    if (const auto size = charts.heat_map->ranks.size; size > 1) {
        note += fmt::format(" Each row shows the highest of {} ranks.", size);
    }
    return figure("heatMap", title, note);
}

std::string flame_figure(const Charts& charts) {
    constexpr std::string_view title = "Flame graph of the scopes";
    if (!charts.flame_graph) {
        return no_figure(title, "No time was recorded in any scope.");
    }
    std::string note =
        "Each scope lies under the one that it ran in, and the dark strip is its time in MPI. "
        "Click one to zoom in.";
    if (charts.flame_graph->left_out > 0) {
        note += fmt::format(" The shortest {} are left out.", count(charts.flame_graph->left_out));
    }
    return figure("flameGraph", title, note);
}

std::string matrix_figure(const Charts& charts) {
    constexpr std::string_view title = "Communication matrix";
    if (!charts.matrix) {
        return no_figure(title, "No point-to-point message was recorded.");
    }
    std::string note = "Point-to-point messages; collectives are not in it.";
    if (charts.matrix->receivers.size > 1) {
        note += fmt::format(" Each cell shows the busiest pair of {} × {} ranks.",
                            charts.matrix->senders.size, charts.matrix->receivers.size);
    }
    return figure("matrix", title, note);
}

std::string timeline_figure(const Charts& charts, const Profile& profile) {
    if (charts.timeline == nullptr) {
        return no_figure("Timeline", profile.trace_blocks.empty()
                                         ? "No step was traced."
                                         : "None of this time was traced on all ranks.");
    }
    const auto& timeline = *charts.timeline;
    std::string note = "An arrow leads from the rank that came late to the one that waited.";
    if (timeline.ranks.size() < profile.ranks.size()) {
        note += fmt::format(" It shows {} of {}: the busiest, the idlest and some of the rest.",
                            timeline.ranks.size(), counted(profile.ranks.size(), "rank"));
    }
    return figure("timeline",
                  timeline.step ? fmt::format("Timeline of step {}", *timeline.step)
                                : "Timeline of a traced slice",
                  note);
}

}  // namespace

std::string figures_for(Role role, const Charts& charts, const Diagnosis& diagnosis) {
    const auto timeline = timeline_figure(charts, diagnosis.profile);
    switch (role) {
    case Role::engineer:
        return steps_figure("plainSteps", charts, "What the average core was doing.");
    case Role::developer:
        return flame_figure(charts) +
               steps_figure("phaseSteps", charts, "By phase, as means over the ranks.") + timeline;
    case Role::hpc:
        break;
    }
    return heat_map_figure(charts) + steps_figure("steps", charts, "Means over the ranks.") +
           timeline + matrix_figure(charts);
}

}  // namespace foamscope::analysis::html
