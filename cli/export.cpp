#include <iostream>
#include <memory>
#include <utility>

#include "analysis/export/csv.h"
#include "analysis/export/otf2.h"
#include "analysis/export/perfetto.h"
#include "analysis/export/slices.h"
#include "analysis/export/vtk.h"
#include "analysis/render/words.h"
#include "cli/capture_options.h"
#include "cli/chosen_capture.h"
#include "cli/commands.h"
#include "cli/output_file.h"

namespace foamscope::cli {
namespace {

struct ExportOptions {
    CaptureOptions capture;
    std::optional<std::string> csv;
    std::optional<std::string> perfetto;
    std::optional<std::string> otf2;
    std::optional<std::string> vtk;

    [[nodiscard]] bool needs_profile() const { return csv || perfetto || otf2; }
};

// Before any long work, so that a bad target is reported at once.
void reserve_targets(const ExportOptions& options, analysis::NewFiles& files) {
    if (!options.needs_profile() && !options.vtk) {
        throw std::runtime_error(
            "export needs a format: --csv DIR, --perfetto FILE, --otf2 DIR or --vtk DIR");
    }
    if (options.csv == "" || options.perfetto == "" || options.otf2 == "" || options.vtk == "") {
        throw std::runtime_error("the name of an export's target is empty");
    }
    if (options.csv == "-" || options.otf2 == "-" || options.vtk == "-") {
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
    if (options.vtk) {
        analysis::reserve_vtk(*options.vtk, files);
    }
}

analysis::Profile export_tables_and_traces(const ExportOptions& options, ProgressLine& line) {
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
    return std::move(profile);
}

void export_capture(const ExportOptions& options) {
    analysis::NewFiles files;
    reserve_targets(options, files);
    ProgressLine line;
    std::optional<analysis::Profile> profile;
    if (options.needs_profile()) {
        profile = export_tables_and_traces(options, line);
    } else {
        print_chosen_capture(options.capture.capture);
    }
    std::optional<analysis::view::Run> run;
    if (options.vtk) {
        run.emplace(options.capture.capture, selection_of(options.capture), line.callback(),
                    analysis::vtk_limits);
        analysis::write_vtk(*run, *options.vtk, line.callback());
    }
    files.keep();

    line.erase();
    if (profile) {
        print_problems(*profile);
    } else if (run) {
        print_problems(run->diagnosis().profile);
    }
    if (run && run->times().size() < run->diagnosis().profile.series.size()) {
        std::cerr << "foamscope: the VTK files merge "
                  << analysis::count(run->diagnosis().profile.series.size()) << " steps into "
                  << analysis::count(run->times().size())
                  << " times; select fewer --steps or --ranks to see each\n";
    }
    for (const auto& target : {options.csv, options.perfetto, options.otf2, options.vtk}) {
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
    command
        ->add_option("--vtk", options->vtk,
                     "Time series of the ranks, their links and tables, for any ParaView")
        ->type_name("DIR");
    add_capture_options(*command, options->capture);
    command->footer(
        "No existing file is replaced.\n\n"
        "Examples:\n"
        "  foamscope export --csv tables pitzDaily\n"
        "  foamscope export --vtk views pitzDaily\n"
        "  foamscope export --perfetto trace.json --steps 1:5 pitzDaily");
    command->callback([options] { export_capture(*options); });
}

}  // namespace foamscope::cli
