#include "analysis/html/markup.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "analysis/render/words.h"

namespace foamscope::analysis::html {
namespace {

using namespace document;

std::string_view class_of(Tone tone) {
    constexpr std::array<std::string_view, 5> names{"plain", "faint", "good", "warning", "bad"};
    return names.at(static_cast<std::size_t>(tone));
}

std::string escaped_lines(std::string_view text) {
    std::string html;
    for (const auto line : lines_of(text)) {
        html += (html.empty() ? "" : "\n") + escaped(line);
    }
    return html;
}

std::string markup(const Heading& heading) {
    return fmt::format("<h2>{}</h2>\n", escaped(heading.text));
}

std::string markup(const Paragraph& paragraph) {
    return fmt::format("<p class=\"{}\">{}</p>\n", class_of(paragraph.tone),
                       escaped_lines(paragraph.text));
}

std::string row_of(const std::vector<std::string>& cells, std::string_view alignment,
                   std::string_view tag) {
    std::string html = "<tr>";
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const bool right = column < alignment.size() && alignment[column] == 'r';
        html += fmt::format("<{0}{1}>{2}</{0}>", tag, right ? " class=\"number\"" : "",
                            escaped(cells[column]));
    }
    return html + "</tr>\n";
}

std::string markup(const Table& table) {
    std::string html = "<div class=\"table\"><table>\n";
    if (!table.header.empty()) {
        html += "<thead>" + row_of(table.header, table.alignment, "th") + "</thead>";
    }
    for (const auto& row : table.rows) {
        html += row_of(row, table.alignment, "td");
    }
    return html + "</table></div>\n";
}

// SVG, because the page's policy allows no style attribute to set a width.
std::string markup(const Bars& bars) {
    std::string html = "<div class=\"bars\">\n";
    for (const auto& bar : bars.bars) {
        html += fmt::format(
            "<span>{}</span><svg class=\"{}\" aria-hidden=\"true\"><rect height=\"100%\" "
            "width=\"{:.1f}%\"/></svg><span class=\"number\">{}</span>\n",
            escaped(bar.label), class_of(bar.tone),
            bar.share > 0 ? 100 * std::min(bar.share, 1.0) : 0.0, escaped(bar.value));
    }
    return html + "</div>\n";
}

// Advice has its entries and commands between backticks.
std::string with_code(std::string html) {
    for (auto open = html.find('`'); open != std::string::npos; open = html.find('`', open)) {
        const auto close = html.find('`', open + 1);
        if (close == std::string::npos) {
            break;
        }
        html.replace(close, 1, "</code>").replace(open, 1, "<code>");
    }
    return html;
}

std::string markup(const Change& change) {
    return fmt::format(
        "<div class=\"change\"><div><span>{}</span><button type=\"button\">Copy</button></div>"
        "<pre><code>{}</code></pre></div>\n",
        escaped(change.where), escaped_lines(change.text));
}

std::string markup(const Action& action) {
    auto html = fmt::format(
        "<article class=\"action {0}\"><header><span class=\"severity\">{0}</span>"
        "<h3>{1}</h3><span class=\"gain\">{2}</span></header>\n",
        name_of(action.severity), escaped(action.title), escaped(action.gain));
    for (const auto& paragraph : action.paragraphs) {
        html += with_code(markup(paragraph));
    }
    if (action.change) {
        html += markup(*action.change);
    }
    return html + "</article>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string html;
    for (const char letter : printable(text)) {
        if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
            html += letter;
        } else {
            html += fmt::format("&#{};", static_cast<int>(letter));
        }
    }
    return html;
}

std::string figure(std::string_view chart, std::string_view title, std::string_view note) {
    return fmt::format(
        "<figure data-chart=\"{}\"><figcaption><h2>{}</h2></figcaption>"
        "<p class=\"faint\">{}</p></figure>\n",
        chart, escaped(title), escaped(note));
}

std::string markup_of(std::span<const document::Part> parts) {
    std::string html;
    for (const auto& part : parts) {
        html += std::visit([](const auto& content) { return markup(content); }, part);
    }
    return html;
}

}  // namespace foamscope::analysis::html
