#include <memory>

#include "analysis/live/show.h"
#include "cli/capture_options.h"
#include "cli/chosen_capture.h"
#include "cli/commands.h"

namespace foamscope::cli {

void add_watch(CLI::App& app) {
    auto options = std::make_shared<analysis::live::WatchOptions>();
    auto role = std::make_shared<std::string>("engineer");
    auto* command = app.add_subcommand(
        "watch", "Follow a running case: its pace, time to finish, slowest rank and findings");
    command->add_option("case", options->path,
                        "A case or a folder of captures (its newest, through restarts), or one "
                        "capture; by default the current directory");
    command
        ->add_option("--role", *role, "Whose findings: engineer, developer or hpc")

        ->type_name("ROLE")
        ->capture_default_str();
    command->add_option("--interval", options->interval_s, "The pause between two looks")
        ->type_name("SECONDS")
        ->capture_default_str();
    command->add_flag("--json", options->json, "Print a line of JSON for each change");
    auto* once = command->add_flag("--once", options->once, "Print the present state, and end");
    command
        ->add_flag("--follow", options->follow,
                   "When the run ends, wait for the next, as the view on a terminal always does")
        ->excludes(once);
    command->footer(
        "Examples:\n"
        "  foamscope watch pitzDaily\n"
        "  foamscope watch --interval 60 pitzDaily > progress.log\n"
        "  foamscope watch --once --json pitzDaily");
    command->callback([options, role] {
        if (!(options->interval_s >= 0.01 && options->interval_s <= 86400)) {
            throw std::runtime_error("--interval must be from 0.01 to 86400 seconds");
        }
        options->role = role_named(*role);
        refuse_log(options->path);
        print_chosen_capture(options->path);
        analysis::live::show(*options);
    });
}

}  // namespace foamscope::cli
