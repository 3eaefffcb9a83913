#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "cli/manual/manual.h"

namespace foamscope::cli {
namespace {

ManualOption manual_of(const CLI::Option& option) {
    ManualOption entry;
    for (const auto& name : option.get_snames()) {
        entry.flags.push_back("-" + name);
    }
    for (const auto& name : option.get_lnames()) {
        entry.flags.push_back("--" + name);
    }
    if (entry.flags.empty()) {
        entry.value = option.get_single_name();
    } else if (option.get_items_expected_max() > 0) {
        entry.value = option.get_type_name();
        entry.fallback = option.get_default_str();
    }
    entry.description = option.get_description();
    entry.repeats = option.get_items_expected_max() > 1;
    return entry;
}

ManualCommand manual_of(const CLI::App& app) {
    ManualCommand command{app.get_name(), app.get_description(), app.get_footer(), {}};
    for (const auto* option : app.get_options()) {
        // That is how CLI11 hides one.
        if (!option->get_group().empty()) {
            command.options.push_back(manual_of(*option));
        }
    }
    std::ranges::stable_partition(command.options,
                                  [](const auto& option) { return option.flags.empty(); });
    return command;
}

void generate(const CLI::App& app, const std::string& kind) {
    Manual manual{manual_of(app), {}};
    for (const auto* command : app.get_subcommands({})) {
        manual.commands.push_back(manual_of(*command));
    }
    if (kind == "man") {
        std::cout << man_page(manual);
    } else if (kind == "bash") {
        std::cout << bash_completion(manual);
    } else if (kind == "zsh") {
        std::cout << zsh_completion(manual);
    } else {
        throw std::runtime_error("--generate must be man, bash or zsh");
    }
    throw CLI::Success();
}

}  // namespace

void add_generate(CLI::App& app) {
    app.add_option_function<std::string>(
           "--generate", [&app](const std::string& kind) { generate(app, kind); },
           "Print the manual page or a shell's completion: man, bash or zsh")
        ->type_name("KIND");
}

}  // namespace foamscope::cli
