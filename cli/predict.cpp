#include <iostream>
#include <memory>

#include "analysis/predict/forecast.h"
#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/flag.h"
#include "cli/output_file.h"

namespace foamscope::cli {
namespace {

// As the user typed them.
struct PredictOptions {
    std::vector<std::string> captures;
    std::optional<std::string> steps;
    std::optional<std::string> ranks;
    std::optional<std::string> cells;
    std::optional<std::string> total_steps;
    std::optional<std::string> ranks_per_host;
    std::string efficiency = "70%";
    std::optional<std::string> machine;
    std::optional<std::string> on;
    bool json = false;
};

analysis::predict::Question predict_question(const PredictOptions& options) {
    const auto rank_count = [](const std::string& flag, const std::string& typed) {
        return static_cast<std::uint32_t>(Flag{flag, typed}.count(analysis::predict::max_ranks));
    };
    analysis::predict::Question question;
    if (options.ranks) {
        for (const auto& item : CLI::detail::split(*options.ranks, ',')) {
            question.ranks.push_back(rank_count("--ranks", item));
        }
    }
    if (options.cells) {
        question.cells = Flag{"--cells", *options.cells}.count(1e12);
    }
    if (options.total_steps) {
        question.steps = Flag{"--total-steps", *options.total_steps}.count(1e12);
    }
    if (options.ranks_per_host) {
        question.ranks_per_host = rank_count("--ranks-per-host", *options.ranks_per_host);
    }
    const Flag efficiency{"--min-efficiency", options.efficiency};
    question.least_efficiency = efficiency.share();
    if (question.least_efficiency > 1) {
        efficiency.refuse("expected 0% to 100%, or 0 to 1");
    }
    if (options.machine) {
        question.machines.recorded = analysis::read_calibration(*options.machine);
    }
    if (options.on) {
        question.machines.other = analysis::read_calibration(*options.on);
    }
    return question;
}

void predict_cores(const PredictOptions& options) {
    const auto question = predict_question(options);
    std::vector<analysis::predict::Sample> samples;
    std::vector<std::string> warnings;
    for (const auto& path :
         options.captures.empty() ? std::vector<std::string>{"."} : options.captures) {
        ProgressLine progress;
        const auto diagnosis = analysis::diagnose(
            load_capture({path, options.steps, {}, {}}, progress, {.topology = true}), {},
            progress.callback());
        progress.erase();
        print_problems(diagnosis.profile);
        samples.push_back(analysis::predict::sample_of(diagnosis));
        const auto& machine = question.machines.recorded;
        if (const auto warning = machine ? analysis::processor_mismatch(*machine, diagnosis.profile)
                                         : std::nullopt) {
            warnings = {*warning + " For a run on that machine, give the file with --on."};
        }
    }
    auto forecast = analysis::predict::forecast_of(std::move(samples), question);
    forecast.notes.insert(forecast.notes.begin(), warnings.begin(), warnings.end());
    write_output("-", [&](std::ostream& out) {
        out << (options.json ? render_json(forecast)
                             : analysis::render_terminal(describe(forecast),
                                                         analysis::style_of_standard_output()));
    });
}

}  // namespace

void add_predict(CLI::App& app) {
    auto options = std::make_shared<PredictOptions>();
    auto* command =
        app.add_subcommand("predict", "Estimate time and cost by cores, and recommend a number");
    command->add_option("captures", options->captures,
                        "Runs of one case, on any ranks and meshes; by default the current "
                        "directory's newest");
    const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
        return command->add_option(flag, value, help)->type_name(type);
    };
    add("-n,--ranks", options->ranks, "N,N", "The counts to predict; by default, doublings");
    add("--cells", options->cells, "N", "For a mesh of this size, such as 2.5M");
    add("--total-steps", options->total_steps, "N", "For a run of so many steps");
    add("--ranks-per-host", options->ranks_per_host, "N", "For so many ranks on each host");
    add("--min-efficiency", options->efficiency, "P", "Recommend the quickest count that has this")
        ->capture_default_str();
    add("--machine", options->machine, "FILE", "From foamscope calibrate, where the captures ran");
    add("--on", options->on, "FILE", "For the machine of this file");
    add("--steps", options->steps, "A:B", "Use only these time steps of the captures");
    command->add_flag("--json", options->json, "Print JSON");
    command->footer(
        "Examples:\n"
        "  foamscope predict pitzDaily\n"
        "  foamscope predict --cells 20M --total-steps 5000 --on cluster.json coarse medium");
    command->callback([options] { predict_cores(*options); });
}

}  // namespace foamscope::cli
