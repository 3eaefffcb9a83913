#include <fmt/format.h>

#include "cli/manual/manual.h"

namespace foamscope::cli {
namespace {

// For a field of one of _arguments' specifications, in single quotes.
std::string zsh_field(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '\'') {
            escaped += "'\\'";
        } else if (std::string_view("[]:\\").find(letter) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += letter == '\n' ? ' ' : letter;
    }
    return escaped;
}

std::string zsh_value(const ManualOption& option) {
    const auto kind = completion_of(option);
    const char* files = kind == Completion::folders ? "_files -/" : "_files";
    return fmt::format(":{}:{}", zsh_field(option.value),
                       kind == Completion::nothing ? " " : files);
}

std::string zsh_arguments(const ManualCommand& command) {
    std::string text = "_arguments -S";
    for (const auto& option : command.options) {
        const char* again = option.repeats ? "*" : "";
        if (option.flags.empty()) {
            text += fmt::format(" \\\n        '{}{}'", again, zsh_value(option));
        }
        for (const auto& flag : option.flags) {
            const bool has_value = !option.value.empty();
            text += fmt::format(" \\\n        '{}{}{}[{}]{}'", again, flag,
                                has_value && flag.starts_with("--") ? "=" : "",
                                zsh_field(option.description), has_value ? zsh_value(option) : "");
        }
    }
    return text;
}

}  // namespace

std::string zsh_completion(const Manual& manual) {
    std::string names;
    std::string cases;
    for (const auto& command : manual.commands) {
        names += fmt::format("    '{}:{}'\n", command.name, zsh_field(command.description));
        cases += fmt::format("{})\n    {} ;;\n", command.name, zsh_arguments(command));
    }
    return fmt::format(
        "#compdef foamscope\n"
        "local -a subcommands=(\n{})\n"
        "if ((CURRENT == 2)); then\n"
        "    [[ $PREFIX == -* ]] || {{ _describe command subcommands; return; }}\n"
        "    {}\n"
        "    return\n"
        "fi\n"
        "shift words\n"
        "((CURRENT--))\n"
        "case $words[1] in\n{}esac\n",
        names, zsh_arguments(manual.program), cases);
}

}  // namespace foamscope::cli
