#include "tune/tune.h"

#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/commands.h"
#include "cli/flag.h"
#include "cli/output_file.h"
#include "tune/apply.h"
#include "tune/signals.h"
#include "tune/summary.h"

namespace foamscope::cli {
namespace {

// As the user typed them.
struct TuneFlags {
    std::string case_path = ".";
    std::optional<std::uint32_t> ranks;
    std::string budget = "10m";
    std::string launcher;
    std::string solver;
    std::optional<double> from;
    std::string agreement = "1%";
    std::vector<std::string> only;
    std::vector<std::string> skip;
    std::string scratch;
    std::optional<std::string> patch;
    bool applies = false;
    bool json = false;
};

std::string kind_list() {
    return analysis::listed({tune::kind_names.begin(), tune::kind_names.end()}, " or ");
}

std::set<tune::Kind> kinds_named(const std::string& flag, const std::vector<std::string>& names) {
    std::set<tune::Kind> kinds;
    for (const auto& name : names) {
        kinds.insert(static_cast<tune::Kind>(
            Flag{flag, name}.choice({tune::kind_names.begin(), tune::kind_names.end()})));
    }
    return kinds;
}

tune::Options tune_options(const TuneFlags& flags) {
    const Flag agreement{"--agreement", flags.agreement};
    if (agreement.share() == 0) {
        agreement.refuse("expected a share above 0, such as 0.1% or 1e-3");
    }
    return {.case_path = flags.case_path,
            .ranks = flags.ranks,
            .launcher = tune::split_command(flags.launcher),
            .solver = tune::split_command(flags.solver),
            .from = flags.from,
            .budget_s = Flag{"--budget", flags.budget}.seconds(),
            .agreement = agreement.share(),
            .only = kinds_named("--only", flags.only),
            .skip = kinds_named("--skip", flags.skip),
            .scratch = flags.scratch,
            .foamscope = std::filesystem::read_symlink("/proc/self/exe")};
}

void tune_and_report(const TuneFlags& flags) {
    const double begin_s = tune::now_s();
    auto options = tune_options(flags);
    if (flags.patch) {
        check_output(*flags.patch);
    }
    options.say = [&](const std::string& line) {
        const auto clock = [](double seconds) {
            const auto whole = static_cast<long>(seconds);
            return fmt::format("{}:{:02}", whole / 60, whole % 60);
        };
        std::cerr << fmt::format("[{} of {}] {}\n", clock(tune::now_s() - begin_s),
                                 clock(options.budget_s), analysis::printable(line));
    };
    // What is left is for the patch, and for removing the copies.
    const double deadline_s = begin_s + 0.985 * options.budget_s;
    auto subject = tune::prepare_subject(options, deadline_s);
    const auto result = tune::tune_case(subject, options, deadline_s);
    const auto patch = tune::patch_of(subject, result.winner);

    tune::Summary summary{options, subject, result, patch, tune::now_s() - begin_s};
    // The result is printed even if it cannot be applied.
    std::exception_ptr refusal;
    try {
        if (flags.applies && (!patch.dictionaries.empty() || !patch.incoming.empty())) {
            summary.backup = tune::apply_patch(subject, patch, result.winner.workspace->path());
        }
    } catch (const std::exception&) {
        refusal = std::current_exception();
    }
    write_output("-", [&](std::ostream& out) {
        out << (flags.json ? tune::json_of(summary)
                           : analysis::render_terminal(tune::document_of(summary),
                                                       analysis::style_of_standard_output()));
    });
    if (flags.patch) {
        write_output(*flags.patch, [&](std::ostream& out) { out << patch.diff; });
    }
    if (refusal) {
        std::rethrow_exception(refusal);
    }
}

void run_tuner(const TuneFlags& flags) {
    tune::note_signals();
    try {
        tune_and_report(flags);
    } catch (const tune::OutOfTime&) {
        throw std::runtime_error(flags.case_path + ": --budget " + flags.budget +
                                 " ran out while the case was being copied and prepared");
    } catch (const tune::Interrupted& interrupted) {
        std::cerr << "foamscope: interrupted; the case is unchanged\n";
        std::signal(interrupted.signal, SIG_DFL);
        std::raise(interrupted.signal);
    }
}

}  // namespace

void add_tune(CLI::App& app) {
    auto flags = std::make_shared<TuneFlags>();
    auto* command =
        app.add_subcommand("tune", "Find faster settings for a case, by short trials in a copy");
    const auto add = [&](const char* name, auto& value, const char* type, const std::string& help) {
        return command->add_option(name, value, help)->type_name(type);
    };
    add("case", flags->case_path, "DIR",
        "The case, with its mesh; by default the current directory");
    add("-n,--ranks", flags->ranks, "N",
        "The ranks to run on; by default as many as the case has subdomains")
        ->check(CLI::Range(1, 1 << 24).description(""));
    add("--budget", flags->budget, "TIME", "The most wall time to take")->capture_default_str();
    add("--launcher", flags->launcher, "COMMAND",
        "What starts the ranks; by default mpirun. It gets -n if it has none.");
    add("--solver", flags->solver, "COMMAND",
        "The solver and its arguments; by default controlDict's application");
    add("--from", flags->from, "TIME", "The time that trials start from; by default the latest");
    add("--agreement", flags->agreement, "SHARE",
        "How far a transient trial's fields may be from the baseline's")
        ->capture_default_str();
    add("--only", flags->only, "KINDS",
        "Try these, whatever the findings say, and no others: " + kind_list())
        ->delimiter(',')
        ->allow_extra_args(false);
    add("--skip", flags->skip, "KINDS", "Leave these out")->delimiter(',')->allow_extra_args(false);
    add("--scratch", flags->scratch, "DIR",
        "Where the copies go, which all ranks must see; by default beside the case");
    add("--patch", flags->patch, "FILE", "Also write the dictionaries' changes, for patch -p1");
    command->add_flag("--apply", flags->applies, "Make the changes in the case, and keep a backup");
    command->add_flag("--json", flags->json, "Print JSON");
    command->footer(
        "Examples:\n"
        "  foamscope tune pitzDaily --budget 2m\n"
        "  foamscope tune motorBike --launcher 'srun -n 64' --budget 1h --apply");
    command->callback([flags] { run_tuner(*flags); });
}

}  // namespace foamscope::cli
