#include <iostream>
#include <memory>

#include "analysis/load.h"
#include "analysis/render/json.h"
#include "analysis/render/text.h"
#include "analysis/render/words.h"
#include "cli/commands.h"

namespace foamscope::cli {
namespace {

struct ReportOptions {
    std::string capture = ".";
    bool json = false;
    bool full = false;
    bool per_step = false;
};

void report(const ReportOptions& options) {
    const auto profile = analysis::load_profile(
        options.capture, {.steps = options.per_step, .topology = options.json && options.full});
    if (options.json) {
        // Whoever pipes the JSON on should still hear of the gaps in it.
        for (const auto& problem : profile.problems) {
            std::cerr << analysis::printable("foamscope: " + profile.path + ": " + problem) << '\n';
        }
    }
    std::cout << (options.json ? analysis::render_json(profile)
                               : analysis::render_text(profile, options.full));
    if (!std::cout.flush()) {
        throw std::runtime_error("cannot write the report to standard output");
    }
}

}  // namespace

void add_report(CLI::App& app) {
    auto options = std::make_shared<ReportOptions>();
    auto* command = app.add_subcommand("report", "Report where a recorded run spent its time");
    command->add_option("capture", options->capture,
                        "A case (its newest capture), capture directory or capture file; "
                        "by default the current directory");
    command->add_flag("--json", options->json, "Print JSON");
    command->add_flag("--full", options->full,
                      "Add all ranks, scopes, message sizes, peers and settings; "
                      "in JSON, which has those anyway, the hwloc topology");
    command->add_flag("--per-step", options->per_step, "Add each time step");
    command->footer("Example:\n  foamscope report --full pitzDaily");
    command->callback([options] { report(*options); });
}

}  // namespace foamscope::cli
