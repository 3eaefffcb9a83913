#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "cli/manual/manual.h"

namespace foamscope::cli {
namespace {

// Keeps roff from reading a request, or setting a sign so that it cannot be pasted.
std::string roff(std::string_view text) {
    std::string escaped = text.starts_with('.') ? "\\&" : "";
    for (const char letter : text) {
        switch (letter) {
        case '\\':
            escaped += "\\e";
            break;
        case '-':
            escaped += "\\-";
            break;
        case '\'':
            escaped += "\\(aq";
            break;
        case '\n':
            escaped += ' ';
            break;
        default:
            escaped += letter;
        }
    }
    return escaped;
}

std::string man_options(const ManualCommand& command, bool with_help) {
    std::string text;
    for (const auto& option : command.options) {
        if (!with_help && !option.flags.empty() && option.flags.back() == "--help") {
            continue;
        }
        const auto flags = fmt::format("{}", fmt::join(option.flags, ", "));
        text += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(flags),
                            flags.empty() || option.value.empty() ? "" : " ", roff(option.value),
                            roff(option.description));
        if (!option.fallback.empty()) {
            text += fmt::format("(default: {})\n", roff(option.fallback));
        }
    }
    return text;
}

// An indented line is an example, and keeps its shape.
std::string man_footer(const ManualCommand& command) {
    std::string text = ".PP\n";
    std::istringstream lines(command.footer);
    for (std::string line; std::getline(lines, line);) {
        if (line.empty()) {
            text += ".PP\n";
        } else if (line.starts_with(' ')) {
            text += fmt::format(".nf\n{}\n.fi\n", roff(line));
        } else {
            text += roff(line) + "\n";
        }
    }
    return text;
}

std::string man_usage(const std::string& program, const ManualCommand& command) {
    auto text = fmt::format("\\fB{} {}\\fR [\\fIoptions\\fR]", program, roff(command.name));
    for (const auto& option : command.options) {
        if (option.flags.empty()) {
            text += fmt::format(" [\\fI{}\\fR{}]", roff(option.value), option.repeats ? "..." : "");
        }
    }
    return text + "\n.br\n";
}

}  // namespace

std::string man_page(const Manual& manual) {
    const auto& program = manual.program;
    auto text = fmt::format(
        ".TH FOAMSCOPE 1 \"\" \"{0} {1}\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n",
        program.name, FOAMSCOPE_VERSION, roff(program.description));
    for (const auto& command : manual.commands) {
        text += man_usage(program.name, command);
    }
    text += ".SH DESCRIPTION\n" + man_footer(program);
    text += ".SH OPTIONS\n" + man_options(program, true);
    text += ".SH COMMANDS\n";
    for (const auto& command : manual.commands) {
        text += fmt::format(".SS {} {}\n{}\n", program.name, roff(command.name),
                            roff(command.description));
        text += man_options(command, false) + man_footer(command);
    }
    return text +
           ".SH EXIT STATUS\n0 when done, 1 if a requested check failed, 2 for bad usage or "
           "input.\n";
}

}  // namespace foamscope::cli
