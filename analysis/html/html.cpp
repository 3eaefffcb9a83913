#include "analysis/html/html.h"

#include <algorithm>
#include <array>

#include "analysis/html/figures.h"
#include "analysis/html/frame.h"
#include "analysis/render/roles.h"

namespace foamscope::analysis {
namespace {

using namespace html;

constexpr std::array<std::pair<Role, std::string_view>, 3> role_titles{
    {{Role::engineer, "Engineer"}, {Role::developer, "Developer"}, {Role::hpc, "HPC"}}};

// How many parts come before the charts in a narrow window: all up to the first heading that
// follows the findings, or the verdict that there are none.
std::size_t lead_of(const std::vector<document::Part>& parts) {
    const auto verdict = std::find_if(parts.rbegin(), parts.rend(), [](const auto& part) {
        const auto* paragraph = std::get_if<document::Paragraph>(&part);
        return paragraph != nullptr ? paragraph->tone == document::Tone::good
                                    : std::holds_alternative<document::Action>(part);
    });
    const auto heading = std::find_if(verdict.base(), parts.end(), [](const auto& part) {
        return std::holds_alternative<document::Heading>(part);
    });
    return static_cast<std::size_t>(heading - parts.begin());
}

}  // namespace

Charts html::charts_of(const Diagnosis& diagnosis) {
    const auto& waits = diagnosis.waits;
    const bool has_timeline =
        waits && !waits->timeline.ranks.empty() && waits->timeline.length_s > 0;
    return {step_chart_of(diagnosis), heat_map_of(diagnosis), flame_graph_of(diagnosis.profile),
            matrix_of(diagnosis.profile), has_timeline ? &waits->timeline : nullptr};
}

std::string render_html(const Diagnosis& diagnosis, Role role, bool full) {
    const auto charts = charts_of(diagnosis);
    return page_of(
        diagnosis.profile, charts, role, [&](Role tab) { return report_for(tab, diagnosis, full); },
        [&](Role tab) { return figures_for(tab, charts, diagnosis); });
}

std::string html::page_of(const Profile& profile, const Charts& charts, Role open,
                          const std::function<document::Document(Role)>& report_of,
                          const std::function<std::string(Role)>& figures_of) {
    std::vector<Tab> tabs;
    for (const auto& [tab, title] : role_titles) {
        auto report = report_of(tab);
        const auto lead = lead_of(report.parts);
        tabs.push_back({name_of(tab), title, std::move(report), lead, figures_of(tab)});
    }
    return framed(fact(profile.run, "case").value_or(profile.path), tabs, name_of(open),
                  charts_json(charts, profile));
}

}  // namespace foamscope::analysis
