#include <algorithm>
#include <iostream>
#include <memory>

#include "analysis/calibration.h"
#include "analysis/html/html.h"
#include "analysis/log/files.h"
#include "analysis/log/render.h"
#include "analysis/render/json.h"
#include "analysis/render/markdown.h"
#include "analysis/render/roles.h"
#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/output_file.h"
#include "format/location.h"
#include "mapping/launchers/shell.h"

namespace foamscope::cli {
namespace {

using analysis::Role;

struct ReportOptions {
    CaptureOptions capture;
    std::string role = "engineer";
    std::optional<std::string> html;
    std::optional<std::string> machine;
    std::int64_t trace_events = analysis::default_event_limit;
    bool json = false;
    bool markdown = false;
    bool full = false;
    bool per_step = false;
};

// What a capture and a log each have to offer.
struct Reports {
    const analysis::Profile& profile;
    std::function<std::string()> json;
    std::function<std::string()> page;
    std::function<analysis::document::Document()> document;
};

std::string text_of(const Reports& reports, const ReportOptions& options) {
    if (options.json) {
        return reports.json();
    }
    if (options.markdown) {
        return analysis::render_markdown(reports.document());
    }
    auto style = analysis::style_of_standard_output();
    if (options.full) {
        style.table_width = std::max<std::size_t>(style.table_width, 300);
    }
    return analysis::render_terminal(reports.document(), style);
}

void print(const Reports& reports, const ReportOptions& options) {
    // Whoever does not read the report here should still hear of the gaps in it.
    if (options.json || options.html) {
        print_problems(reports.profile);
    }
    if (options.html) {
        const auto page = reports.page();
        write_output(*options.html, [&](std::ostream& out) { out << page; });
        std::cerr << "foamscope: wrote " << analysis::printable(*options.html) << '\n';
    }
    if (!options.html || options.json || options.markdown) {
        write_output("-", [&](std::ostream& out) { out << text_of(reports, options); });
    }
}

// Throws if there is none, and then names the logs that could be reported in its place.
void require_capture(const std::string& path) try {
    format::find_capture(path);
} catch (const format::CaptureError& error) {
    constexpr std::size_t most = 3;
    const auto logs = analysis::logs::solver_logs_in(path);
    std::string offer = logs.empty() ? "" : "\nFor a run that is done, its log tells a part:";
    for (std::size_t index = 0; index < std::min(logs.size(), most); ++index) {
        offer += "\n    foamscope report " + mapping::shell_word(logs[index].string());
    }
    throw std::runtime_error(error.what() + offer);
}

void report_capture(const ReportOptions& options, Role role) {
    std::optional<analysis::Calibration> machine;
    if (options.machine) {
        machine = analysis::read_calibration(*options.machine);
    }
    require_capture(options.capture.capture);
    ProgressLine progress;
    auto profile = load_capture(
        options.capture, progress,
        {.steps = options.json && options.per_step, .topology = options.json && options.full});
    const auto diagnosis =
        analysis::diagnose(std::move(profile), {static_cast<std::uint64_t>(options.trace_events)},
                           progress.callback(), machine ? &*machine : nullptr);
    progress.erase();
    if (const auto warning =
            machine ? analysis::processor_mismatch(*machine, diagnosis.profile) : std::nullopt) {
        std::cerr << "foamscope: warning: " << analysis::printable(*warning) << '\n';
    }
    const auto document = [&] {
        auto written = analysis::report_for(role, diagnosis, options.full);
        if (options.per_step) {
            analysis::add_steps(written, role, diagnosis);
        }
        return written;
    };
    print({diagnosis.profile, [&] { return analysis::render_json(diagnosis); },
           [&] { return analysis::render_html(diagnosis, role, options.full); }, document},
          options);
}

void report_log(const ReportOptions& options, Role role) {
    namespace logs = analysis::logs;
    const auto& path = options.capture.capture;
    if (options.capture.ranks || options.machine) {
        throw std::runtime_error(path + (options.machine ? ": --machine" : ": --ranks") +
                                 " needs a capture; a log has only the master's clocks");
    }
    const auto selection = selection_of(options.capture);
    ProgressLine progress;
    const auto found = logs::diagnose_log(
        logs::load_log(path, selection, options.json && options.per_step, progress.callback()),
        path, selection);
    progress.erase();
    const auto document = [&] {
        auto written = logs::report_for(role, found, options.full);
        if (options.per_step) {
            logs::add_steps(written, found);
        }
        return written;
    };
    print({found.diagnosis.profile, [&] { return logs::render_json(found); },
           [&] { return logs::render_html(found, role, options.full); }, document},
          options);
}

void report(const ReportOptions& options) {
    const auto role = role_named(options.role);
    if (options.trace_events < 1) {
        throw std::runtime_error("--trace-events must be a whole number from 1");
    }
    if (options.html) {
        check_output(*options.html);
        std::error_code ignored;
        if (std::filesystem::is_regular_file(*options.html, ignored) &&
            analysis::logs::is_log(*options.html)) {
            throw std::runtime_error(*options.html + ": --html would overwrite the log");
        }
    }
    if (analysis::logs::is_log(options.capture.capture)) {
        report_log(options, role);
    } else {
        report_capture(options, role);
    }
}

}  // namespace

Role role_named(const std::string& name) {
    for (const auto role : {Role::engineer, Role::developer, Role::hpc}) {
        if (CLI::detail::to_lower(name) == analysis::name_of(role)) {
            return role;
        }
    }
    throw std::runtime_error("--role \"" + name + "\": expected engineer, developer or hpc");
}

void add_report(CLI::App& app) {
    auto options = std::make_shared<ReportOptions>();
    auto* command = app.add_subcommand(
        "report", "Say why a run was slow, and what to change, from its capture or its log");
    command
        ->add_option("--role", options->role,
                     "Whose report: engineer (what to change), developer (which equation or "
                     "function) or hpc (which host, rank or MPI call)")
        ->type_name("ROLE")
        ->capture_default_str();
    add_capture_options(*command, options->capture);
    command->get_option("capture")->description(
        "A case (its newest capture), capture directory or capture file, or a solver's log, which "
        "may be gzipped, or - for standard input; by default the current directory");
    auto* json = command->add_flag("--json", options->json, "Print JSON, which serves every role");
    command->add_flag("--markdown", options->markdown, "Print Markdown")->excludes(json);
    command
        ->add_option("--html", options->html, "Write one offline page, with charts and all roles")
        ->type_name("FILE");
    command
        ->add_option("--machine", options->machine,
                     "A file from foamscope calibrate, to judge memory bandwidth by")
        ->type_name("FILE");
    command->add_flag("--full", options->full,
                      "List every row, and add the role's detailed tables; "
                      "in JSON, which has those anyway, add the hwloc topology");
    command->add_flag("--per-step", options->per_step, "Add each time step");
    command
        ->add_option("--trace-events", options->trace_events,
                     "Analyse at most about this many traced events; each takes some 100 bytes")
        ->type_name("N")
        ->capture_default_str();
    command->footer(
        "Examples:\n"
        "  foamscope report pitzDaily\n"
        "  foamscope report --role hpc --steps 100:200 pitzDaily\n"
        "  foamscope report --html report.html pitzDaily\n"
        "  foamscope report pitzDaily/log.simpleFoam");
    command->callback([options] { report(*options); });
}

}  // namespace foamscope::cli
