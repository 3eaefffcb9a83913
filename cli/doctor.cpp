#include "cli/doctor/doctor.h"

#include <memory>

#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/commands.h"
#include "cli/flag.h"
#include "cli/output_file.h"
#include "cli/progress_line.h"
#include "tune/signals.h"

namespace foamscope::cli {
namespace {

struct DoctorFlags {
    doctor::Options options;
    std::string timeout = "20s";
    bool json = false;
};

void run_doctor(DoctorFlags flags) {
    const auto names = doctor::check_names();
    for (auto& name : flags.options.checks) {
        name = names[Flag{"the check", name}.choice(names)];
    }
    flags.options.timeout_s = Flag{"--timeout", flags.timeout}.seconds();
    doctor::Report report;
    tune::note_signals();
    try {
        ProgressLine progress;
        report = doctor::examine(flags.options, progress.callback());
        tune::throw_if_interrupted();
    } catch (const tune::Interrupted& interrupted) {
        std::signal(interrupted.signal, SIG_DFL);
        std::raise(interrupted.signal);
    }
    write_output("-", [&](std::ostream& out) {
        out << (flags.json ? report.json
                           : analysis::render_terminal(report.document,
                                                       analysis::style_of_standard_output()));
    });
    if (report.has_problem) {
        throw CheckFailed();
    }
}

}  // namespace

void add_doctor(CLI::App& app) {
    auto flags = std::make_shared<DoctorFlags>();
    auto& options = flags->options;
    auto* command = app.add_subcommand(
        "doctor",
        "Try OpenFOAM, MPI, counters, the transport and the plugin, and say what to mend");
    command
        ->add_option("checks", options.checks,
                     "By default all of: " + analysis::listed(doctor::check_names()))
        ->type_name("NAME")
        ->delimiter(',');
    command
        ->add_option("--launcher", options.launcher,
                     "What starts 2 ranks; by default mpirun, mpiexec or, inside a job, srun")
        ->type_name("COMMAND");
    command->add_flag_callback(
        "--no-launch", [flags] { flags->options.launches = false; },
        "Start no ranks, as on a login node");
    command->add_option("--timeout", flags->timeout, "The longest that a launch may take")
        ->type_name("TIME")
        ->capture_default_str();
    command
        ->add_option("--scratch", options.scratch,
                     "Where the trials go, which both ranks must see; by default $TMPDIR or /tmp")
        ->type_name("DIR");
    command->add_flag("--json", flags->json, "Print JSON");
    command->footer(
        "The exit status is 1 if there is a problem; notes leave it 0.\n\n"
        "Examples:\n"
        "  foamscope doctor\n"
        "  foamscope doctor parallel --launcher 'srun -p debug' --scratch ~ --timeout 5m");
    command->callback([flags] { run_doctor(*flags); });
}

}  // namespace foamscope::cli
