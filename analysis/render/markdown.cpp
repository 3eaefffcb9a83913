#include "analysis/render/markdown.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "analysis/render/words.h"

namespace foamscope::analysis {
namespace {

using namespace document;

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

bool is_markup(std::string_view before, char letter, std::string_view after) {
    switch (letter) {
    case '_':  // Harmless inside a word, as in MPI_Send.
        return before.empty() || after.empty() || !is_alphanumeric(before.back()) ||
               !is_alphanumeric(after.front());
    case '-':
    case '+':
    case '=':
        return before.empty();
    case '.':
    case ')':  // A numbered list, or a bare address.
        return before.ends_with("www") ||
               (after.starts_with(' ') &&
                before.find_first_not_of("0123456789") == std::string::npos);
    case ':':
        return after.starts_with("//");
    default:
        return std::string_view("\\`*[]<>|&#~$@").find(letter) != std::string::npos;
    }
}

std::string escaped(std::string_view raw, bool begins_line = true) {
    const auto shown = printable(raw);
    std::string_view text = shown;
    std::string out;
    // Indentation shows the depth of a scope.
    for (; begins_line && text.starts_with(' '); text.remove_prefix(1)) {
        out += "&nbsp;";
    }
    for (std::size_t at = 0; at < text.size(); ++at) {
        out += is_markup(text.substr(0, at), text[at], text.substr(at + 1)) ? "\\" : "";
        out += text[at];
    }
    return out;
}

// Advice has `entries and commands` between backticks. There, as in any code span, all is literal.
std::string with_code(std::string_view text) {
    std::string out;
    for (;;) {
        const auto open = text.find('`');
        const auto close = open == std::string::npos ? open : text.find('`', open + 1);
        if (close == std::string::npos || close == open + 1 ||
            text.substr(close + 1).starts_with('`')) {
            return out + escaped(text, out.empty());
        }
        out += escaped(text.substr(0, open), out.empty());
        out += printable(text.substr(open, close + 1 - open));
        text.remove_prefix(close + 1);
    }
}

std::string row_of(const std::vector<std::string>& cells) {
    std::string row = "|";
    for (const auto& cell : cells) {
        row += " " + escaped(cell) + " |";
    }
    return row + "\n";
}

std::string markdown_of(const Heading& heading) { return "## " + escaped(heading.text) + "\n"; }

std::string markdown_of(const Paragraph& paragraph) { return escaped(paragraph.text) + "\n"; }

std::string markdown_of(const Table& table) {
    auto header = table.header;
    header.resize(table.alignment.size());
    auto text = row_of(header) + "|";
    for (const char alignment : table.alignment) {
        text += alignment == 'l' ? ":--|" : "--:|";
    }
    text += "\n";
    for (const auto& row : table.rows) {
        text += row_of(row);
    }
    return text;
}

std::string markdown_of(const Bars& bars) {
    Table table{"lrl", {}};
    for (const auto& bar : bars.bars) {
        std::string marks;
        for (auto left = bar.share > 0 ? std::lround(20 * std::min(bar.share, 1.0)) : 0; left > 0;
             --left) {
            marks += "█";
        }
        table.rows.push_back({bar.label, bar.value, marks});
    }
    return markdown_of(table);
}

std::string fenced(std::string_view code) {
    std::string fence = "```";
    std::string body;
    for (const auto line : lines_of(code)) {
        body += printable(line) + "\n";
    }
    while (body.find(fence) != std::string::npos) {
        fence += fence;
    }
    return fence + "\n" + body + fence + "\n";
}

std::string markdown_of(const Change& change) {
    return escaped(change.where) + ":\n\n" + fenced(change.text);
}

std::string markdown_of(const Action& action) {
    auto text = "### " + escaped(action.title) + "\n\n**" + std::string(name_of(action.severity)) +
                "**: " + escaped(action.gain) + "\n";
    for (const auto& paragraph : action.paragraphs) {
        text += "\n" + with_code(paragraph.text) + "\n";
    }
    if (action.change) {
        text += "\n" + markdown_of(*action.change);
    }
    return text;
}

}  // namespace

std::string render_markdown(const Document& document) {
    auto text = "# " + escaped(document.title) + "\n";
    for (const auto& part : document.parts) {
        text += "\n" + std::visit([](const auto& one) { return markdown_of(one); }, part);
    }
    return text;
}

}  // namespace foamscope::analysis
