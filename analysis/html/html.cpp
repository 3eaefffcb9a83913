#include "analysis/html/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "analysis/html/figures.h"
#include "analysis/html/markup.h"
#include "analysis/html/page.h"
#include "analysis/render/roles.h"

namespace foamscope::analysis {
namespace {

using namespace html;

constexpr std::array<std::pair<Role, std::string_view>, 3> tabs{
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

std::string panel_for(Role role, bool is_open, const document::Document& report,
                      const std::string& figures) {
    const std::span parts(report.parts);
    const auto lead = lead_of(report.parts);
    return fmt::format(
        "<section id=\"{0}-panel\" role=\"tabpanel\" aria-labelledby=\"{0}-tab\"{1}>\n"
        "<h1>{2}</h1>\n<div class=\"lead\">\n{3}</div>\n<div class=\"charts\">\n{4}</div>\n"
        "<div class=\"rest\">\n{5}</div>\n</section>\n",
        name_of(role), is_open ? "" : " hidden", escaped(report.title),
        markup_of(parts.first(lead)), figures, markup_of(parts.subspan(lead)));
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
    auto rest = page_template();
    if (rest.empty()) {
        throw std::runtime_error(
            "this foamscope was built without Chart.js 3, which the HTML report needs; "
            "install it (Debian: libjs-chart.js) and build again");
    }
    const auto charts = charts_of(diagnosis);
    std::string buttons;
    std::string panels;
    for (const auto& [tab, title] : tabs) {
        buttons += fmt::format(
            "<button type=\"button\" role=\"tab\" id=\"{0}-tab\" aria-controls=\"{0}-panel\" "
            "data-role=\"{0}\" aria-selected=\"{1}\">{2}</button>",
            name_of(tab), tab == role, title);
        panels += panel_for(tab, tab == role, report_for(tab, diagnosis, full),
                            figures_for(tab, charts, diagnosis));
    }

    // Only the template is searched, so a name that looks like a slot stays a name.
    std::string page;
    const auto fill = [&](std::string_view slot, const std::string& content) {
        const auto at = rest.find(slot);
        page.append(rest.substr(0, at)).append(content);
        rest.remove_prefix(at + slot.size());
    };
    const auto& profile = diagnosis.profile;
    fill("{{case}}", escaped(fact(profile.run, "case").value_or(profile.path)));
    fill("{{tabs}}", buttons);
    fill("{{panels}}", panels);
    fill("{{charts}}", charts_json(charts, profile));
    return page.append(rest);
}

}  // namespace foamscope::analysis
