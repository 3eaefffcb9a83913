#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/manual/manual.h"

namespace foamscope::cli {
namespace {

// Needs nothing of the bash-completion package. An empty reply lets bash offer files.
constexpr std::string_view bash_function = R"sh(_foamscope() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} last=${{COMP_WORDS[COMP_CWORD - 1]}} command=
    local words files folders others
    COMPREPLY=()
    ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}}
    case $command in
{}    *) return ;;
    esac
    # bash splits --flag=value at the sign.
    if [[ $word == = ]]; then word=; elif [[ $last == = ]]; then last=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
    if [[ $last == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    elif [[ " ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " == *" -- "* || " $files " == *" $last "* ]]; then
        return
    elif [[ " $folders " == *" $last "* ]]; then
        compopt +o default -o dirnames
    elif [[ " $others " == *" $last "* ]]; then
        compopt +o default
    elif [[ -z $command || $word == -* ]]; then
        compopt +o default 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    fi
}}
complete -o default -F _foamscope foamscope
)sh";

std::string bash_case(const std::string& pattern, const ManualCommand& command,
                      std::vector<std::string> words) {
    const auto taking = [&](Completion kind) {
        std::vector<std::string> flags;
        for (const auto& option : command.options) {
            if (!option.value.empty() && completion_of(option) == kind) {
                flags.insert(flags.end(), option.flags.begin(), option.flags.end());
            }
        }
        return fmt::format("{}", fmt::join(flags, " "));
    };
    for (const auto& option : command.options) {
        words.insert(words.end(), option.flags.begin(), option.flags.end());
    }
    return fmt::format("    '{}') words='{}' files='{}' folders='{}' others='{}' ;;\n", pattern,
                       fmt::join(words, " "), taking(Completion::files),
                       taking(Completion::folders), taking(Completion::nothing));
}

}  // namespace

std::string bash_completion(const Manual& manual) {
    std::string cases;
    std::vector<std::string> names;
    for (const auto& command : manual.commands) {
        cases += bash_case(command.name, command, {});
        names.push_back(command.name);
    }
    return fmt::format(bash_function, cases + bash_case("", manual.program, names));
}

}  // namespace foamscope::cli
