#include "analysis/html/frame.h"

#include <fmt/core.h>

#include <stdexcept>

#include "analysis/html/markup.h"
#include "analysis/html/page.h"

namespace foamscope::analysis::html {
namespace {

std::string panel_for(const Tab& tab, bool is_open) {
    const std::span parts(tab.report.parts);
    return fmt::format(
        "<section id=\"{0}-panel\" role=\"tabpanel\" aria-labelledby=\"{0}-tab\"{1}>\n"
        "<h1>{2}</h1>\n<div class=\"lead\">\n{3}</div>\n<div class=\"charts\">\n{4}</div>\n"
        "<div class=\"rest\">\n{5}</div>\n</section>\n",
        tab.id, is_open ? "" : " hidden", escaped(tab.report.title),
        markup_of(parts.first(tab.lead)), tab.figures, markup_of(parts.subspan(tab.lead)));
}

}  // namespace

std::string framed(std::string_view title, const std::vector<Tab>& tabs, std::string_view open,
                   const std::string& charts) {
    auto rest = page_template();
    if (rest.empty()) {
        throw std::runtime_error(
            "this foamscope was built without Chart.js 3, which the HTML report needs; "
            "install it (Debian: libjs-chart.js) and build again");
    }
    std::string buttons;
    std::string panels;
    for (const auto& tab : tabs) {
        buttons += fmt::format(
            "<button type=\"button\" role=\"tab\" id=\"{0}-tab\" aria-controls=\"{0}-panel\" "
            "data-role=\"{0}\" aria-selected=\"{1}\">{2}</button>",
            tab.id, tab.id == open, tab.title);
        panels += panel_for(tab, tab.id == open);
    }

    // Only the template is searched, so a name that looks like a slot stays a name.
    std::string page;
    const auto fill = [&](std::string_view slot, const std::string& content) {
        const auto at = rest.find(slot);
        page.append(rest.substr(0, at)).append(content);
        rest.remove_prefix(at + slot.size());
    };
    fill("{{case}}", escaped(title));
    fill("{{tabs}}", buttons);
    fill("{{panels}}", panels);
    fill("{{charts}}", charts);
    return page.append(rest);
}

}  // namespace foamscope::analysis::html
