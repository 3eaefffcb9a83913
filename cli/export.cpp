#include <iostream>
#include <memory>
#include <utility>

#include "analysis/export/csv.h"
#include "analysis/export/otf2.h"
#include "analysis/export/perfetto.h"
#include "analysis/export/slices.h"
#include "analysis/render/words.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/output_file.h"

namespace foamscope::cli {
namespace {

struct ExportOptions {
    CaptureOptions capture;
    std::optional<std::string> csv;
    std::optional<std::string> perfetto;
    std::optional<std::string> otf2;
};

// Before any long work, so that a bad target is reported at once.
void reserve_targets(const ExportOptions& options, analysis::NewFiles& files) {
    if (!options.csv && !options.perfetto && !options.otf2) {
        throw std::runtime_error("export needs a format: --csv DIR, --perfetto FILE or --otf2 DIR");
    }
    if (options.csv == "" || options.perfetto == "" || options.otf2 == "") {
        throw std::runtime_error("the name of an export's target is empty");
    }
    if (options.csv == "-" || options.otf2 == "-") {
        throw std::runtime_error("only --perfetto can write to standard output; name a directory");
    }
    if (options.csv) {
        analysis::reserve_csv(*options.csv, files);
    }
    if (options.perfetto && *options.perfetto != "-") {
        files.create(*options.perfetto);
    }
    if (options.otf2) {
        analysis::reserve_otf2(*options.otf2, files);
    }
}

void export_capture(const ExportOptions& options) {
    analysis::NewFiles files;
    reserve_targets(options, files);
    ProgressLine line;
    const auto progress = line.callback();
    analysis::Diagnosis diagnosis;
    auto& profile = diagnosis.profile;
    profile = load_capture(options.capture, line);
    if (options.csv) {
        diagnosis =
            analysis::diagnose(std::exchange(profile, {}), {analysis::no_event_limit}, progress);
    }
    if (options.perfetto) {
        (*options.perfetto == "-" ? write_output : analysis::fill_file)(
            *options.perfetto,
            [&](std::ostream& out) { analysis::write_perfetto(profile, out, progress); });
    }
    if (options.otf2) {
        analysis::write_otf2(profile, *options.otf2, progress);
    }
    if (options.csv) {
        analysis::write_csv(diagnosis, *options.csv, progress);
    }
    files.keep();

    line.erase();
    print_problems(profile);
    for (const auto& target : {options.csv, options.perfetto, options.otf2}) {
        if (target && *target != "-") {
            std::cerr << "foamscope: wrote " << analysis::printable(*target) << '\n';
        }
    }
}

}  // namespace

void add_export(CLI::App& app) {
    auto options = std::make_shared<ExportOptions>();
    auto* command =
        app.add_subcommand("export", "Write a capture's tables or traces for other tools");
    command
        ->add_option("--csv", options->csv,
                     "Tables of ranks, steps, scopes, equations, calls, peers, waits and findings")
        ->type_name("DIR");
    command
        ->add_option("--perfetto,--chrome", options->perfetto,
                     "The traces as Chrome trace JSON; - is standard output")
        ->type_name("FILE");
    command->add_option("--otf2", options->otf2, "The traces as DIR/traces.otf2")->type_name("DIR");
    add_capture_options(*command, options->capture);
    command->footer(
        "No existing file is replaced.\n\n"
        "Examples:\n"
        "  foamscope export --csv tables pitzDaily\n"
        "  foamscope export --perfetto trace.json --steps 1:5 pitzDaily");
    command->callback([options] { export_capture(*options); });
}

}  // namespace foamscope::cli
