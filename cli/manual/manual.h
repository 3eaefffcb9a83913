// The manual page and the shells' completions, made from the definitions that --help is made from.
#pragma once

#include <string>
#include <vector>

namespace foamscope::cli {

struct ManualOption {
    /// With their dashes. A positional argument has none.
    std::vector<std::string> flags;
    /// Such as FILE. Empty for a switch.
    std::string value;
    std::string fallback;
    std::string description;
    bool repeats = false;
};

struct ManualCommand {
    std::string name;
    std::string description;
    std::string footer;
    std::vector<ManualOption> options;
};

struct Manual {
    ManualCommand program;
    std::vector<ManualCommand> commands;
};

enum class Completion { nothing, files, folders };

/// What a shell can offer for the option's value.
Completion completion_of(const ManualOption& option);

std::string man_page(const Manual& manual);
std::string bash_completion(const Manual& manual);
std::string zsh_completion(const Manual& manual);

}  // namespace foamscope::cli
