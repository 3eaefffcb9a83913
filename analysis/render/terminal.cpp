#include "analysis/render/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "analysis/render/words.h"

namespace foamscope::analysis {
namespace {

using namespace document;

constexpr std::string_view bold = "1";
constexpr std::size_t gap = 2;

std::string_view code_of(Tone tone) {
    constexpr std::array<std::string_view, 5> codes{"", "2", "32", "33", "31"};
    return codes.at(static_cast<std::size_t>(tone));
}

bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), begins_character));
}

std::size_t bytes_of(std::string_view text, std::size_t characters) {
    std::size_t at = 0;
    while (at < text.size() && (!begins_character(text[at]) || characters-- > 0)) {
        ++at;
    }
    return at;
}

// Both ends of a name or path tell more than its middle.
std::string fitted(const std::string& text, std::size_t width, char alignment) {
    const auto length = width_of(text);
    if (length <= width) {
        const std::string padding(width - length, ' ');
        return alignment == 'l' ? text + padding : padding + text;
    }
    const auto tail = (width - 2) / 2;
    return text.substr(0, bytes_of(text, width - 2 - tail)) + ".." +
           text.substr(bytes_of(text, length - tail));
}

class Writer {
public:
    explicit Writer(const TerminalStyle& style) : style_(style) {}

    std::string write(const Document& document) && {
        wrap(document.title, bold, "");
        const auto& parts = document.parts;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const Part* before = index == 0 ? nullptr : &parts[index - 1];
            const Part* after = index + 1 == parts.size() ? nullptr : &parts[index + 1];
            out_ += belongs_to(before, parts[index]) ? "" : "\n";
            is_listed_ = are_alike(before, &parts[index]) || are_alike(&parts[index], after);
            std::visit([this](const auto& one) { add(one); }, parts[index]);
        }
        return std::move(out_);
    }

private:
    // Such paragraphs make a list, with no blank lines but a hanging indent.
    static bool are_alike(const Part* first, const Part* second) {
        const auto* one = std::get_if<Paragraph>(first);
        const auto* other = std::get_if<Paragraph>(second);
        return one != nullptr && other != nullptr && one->tone == other->tone;
    }

    // Whether `part` follows without a blank line.
    static bool belongs_to(const Part* before, const Part& part) {
        const auto* paragraph = std::get_if<Paragraph>(&part);
        return std::get_if<Heading>(before) != nullptr || are_alike(before, &part) ||
               (paragraph != nullptr && paragraph->tone == Tone::faint);
    }

    [[nodiscard]] std::string safe(std::string_view text) const {
        auto shown = printable(text);
        if (!style_.unicode) {
            std::erase_if(shown, [](char byte) { return !begins_character(byte); });
            std::replace_if(
                shown.begin(), shown.end(),
                [](char byte) { return static_cast<unsigned char>(byte) > 0x7F; }, '?');
        }
        return shown;
    }

    [[nodiscard]] std::string painted(const std::string& text, std::string_view code) const {
        return style_.colour && !code.empty() && !text.empty()
                   ? "\033[" + std::string(code) + "m" + text + "\033[0m"
                   : text;
    }

    void line(const std::string& text) {
        out_ += text.substr(0, text.find_last_not_of(' ') + 1) + "\n";
    }

    // Later lines are indented as far as `lead` is long. Returns the width of the last.
    std::size_t wrap(std::string_view text, std::string_view code, std::string lead) {
        const auto shown = safe(text);
        const std::string indent(is_listed_ ? gap : lead.size(), ' ');
        for (std::string_view rest = shown;;) {
            auto end = bytes_of(rest, style_.width - lead.size());
            if (end < rest.size()) {
                const auto space = rest.rfind(' ', end);
                end = std::min(space == std::string::npos ? rest.find(' ') : space, rest.size());
            }
            const auto current = lead + std::string(rest.substr(0, end));
            line(painted(current, code));
            if (end + 1 >= rest.size()) {
                return width_of(current);
            }
            rest.remove_prefix(end + 1);
            lead = indent;
        }
    }

    void add(const Heading& heading) { wrap(heading.text, bold, ""); }

    void add(const Paragraph& paragraph) { wrap(paragraph.text, code_of(paragraph.tone), ""); }

    // Narrows the widest columns of text until the table fits, but never its numbers.
    // Returns whether it does.
    bool narrow(std::vector<std::size_t>& widths, const std::string& alignment) const {
        constexpr std::size_t least = 20;
        for (auto& width : widths) {
            width = std::min(width, std::max(style_.table_width, least));
        }
        auto total = std::accumulate(widths.begin(), widths.end(), gap * widths.size());
        for (; total > style_.table_width; --total) {
            std::size_t* widest = nullptr;
            for (std::size_t column = 0; column < widths.size(); ++column) {
                if (alignment[column] == 'l' &&
                    widths[column] > (widest == nullptr ? least : *widest)) {
                    widest = &widths[column];
                }
            }
            if (widest == nullptr) {
                return false;
            }
            --*widest;
        }
        return true;
    }

    void add(const Table& table) {
        std::vector<std::size_t> widths(table.alignment.size());
        const auto measure = [&](const std::vector<std::string>& row) {
            for (std::size_t column = 0; column < row.size(); ++column) {
                widths.at(column) = std::max(widths.at(column), width_of(safe(row[column])));
            }
        };
        measure(table.header);
        std::for_each(table.rows.begin(), table.rows.end(), measure);
        const auto space = narrow(widths, table.alignment) ? gap : 1;
        const auto text_of = [&](const std::vector<std::string>& row) {
            std::string text;
            for (std::size_t column = 0; column < row.size(); ++column) {
                text.append(column == 0 ? gap : space, ' ');
                text += fitted(safe(row[column]), widths[column], table.alignment[column]);
            }
            return text;
        };
        if (!table.header.empty()) {
            line(painted(text_of(table.header), code_of(Tone::faint)));
        }
        for (const auto& row : table.rows) {
            line(text_of(row));
        }
    }

    [[nodiscard]] std::string marks(double share, std::size_t width) const {
        constexpr std::array<const char*, 8> eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
        const double length = (share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(width);
        const auto parts = static_cast<std::size_t>(std::lround(length * 8));
        if (!style_.unicode) {
            std::string text((parts + 4) / 8, '#');
            return text;
        }
        std::string text;
        for (std::size_t whole = 0; whole < parts / 8; ++whole) {
            text += "█";
        }
        return text + eighths[parts % 8];
    }

    void add(const Bars& bars) {
        std::size_t labels = 0;
        std::size_t values = 0;
        for (const auto& bar : bars.bars) {
            labels = std::max(labels, width_of(safe(bar.label)));
            values = std::max(values, width_of(safe(bar.value)));
        }
        labels = std::min(labels, style_.width / 2);
        const auto taken = std::min(labels + values + 3 * gap, style_.width);
        for (const auto& bar : bars.bars) {
            line("  " + fitted(safe(bar.label), labels, 'l') + "  " +
                 fitted(safe(bar.value), values, 'r') + "  " +
                 painted(marks(bar.share, std::min<std::size_t>(style_.width - taken, 40)),
                         bar.tone == Tone::plain ? "34" : code_of(bar.tone)));
        }
    }

    void add(const Action& action) {
        const auto number = std::to_string(++actions_) + ". ";
        const std::string indent(number.size(), ' ');
        const auto tone = action.severity == Severity::high     ? Tone::bad
                          : action.severity == Severity::medium ? Tone::warning
                                                                : Tone::plain;
        const auto gain =
            "[" + std::string(name_of(action.severity)) + ": " + safe(action.gain) + "]";
        if (wrap(action.title, bold, number) + width_of(gain) < style_.width) {
            out_.back() = ' ';
            line(painted(gain, code_of(tone)));
        } else {
            wrap(gain, code_of(tone), indent);
        }
        for (const auto& paragraph : action.paragraphs) {
            wrap(paragraph.text, code_of(paragraph.tone), indent);
        }
        if (action.change) {
            add(*action.change, indent);
        }
    }

    void add(const Change& change, const std::string& indent = {}) {
        wrap(change.where + ":", code_of(Tone::faint), indent);
        for (const auto text : lines_of(change.text)) {
            line(indent + "    " + painted(safe(text), "36"));
        }
    }

    const TerminalStyle& style_;
    std::string out_;
    unsigned actions_ = 0;
    bool is_listed_ = false;  // Of the part being written.
};

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

bool locale_is_utf8() {
    for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
        auto locale = variable(name);
        if (!locale.empty()) {
            std::erase(locale, '-');
            return locale.find("UTF8") != std::string::npos ||
                   locale.find("utf8") != std::string::npos;
        }
    }
    return false;
}

}  // namespace

TerminalStyle style_of_standard_output() {
    TerminalStyle style;
    const bool is_terminal = isatty(STDOUT_FILENO) == 1;
    style.colour = is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
    style.unicode = locale_is_utf8();
    auto columns = std::strtol(variable("COLUMNS").c_str(), nullptr, 10);
    if (winsize size{}; columns <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) {
        columns = size.ws_col;
    }
    if (columns > 0) {
        style.table_width = static_cast<std::size_t>(std::clamp(columns, 40L, 1000L));
        // Longer lines of text are hard to read.
        style.width = std::min<std::size_t>(style.table_width, 100);
    }
    return style;
}

std::string render_terminal(const Document& document, const TerminalStyle& style) {
    return Writer(style).write(document);
}

}  // namespace foamscope::analysis
