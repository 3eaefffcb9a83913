#include <cstdlib>
#include <iostream>
#include <memory>

#include "analysis/compare/render.h"
#include "analysis/render/markdown.h"
#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/capture_options.h"
#include "cli/chosen_capture.h"
#include "cli/commands.h"
#include "cli/flag.h"
#include "cli/output_file.h"

namespace foamscope::cli {
namespace {

namespace comparing = analysis::compare;

struct CompareOptions {
    std::vector<std::string> captures;
    std::vector<std::string> versus;
    CaptureOptions selection;
    std::optional<std::string> per;
    std::optional<std::string> scaling;
    std::optional<std::string> noise;
    std::optional<std::string> limit;
    std::optional<std::string> html;
    bool json = false;
    bool markdown = false;
};

std::optional<double> compare_share(const std::string& flag,
                                    const std::optional<std::string>& typed) {
    return typed ? std::optional(Flag{flag, *typed}.percentage()) : std::nullopt;
}

template <typename Choice>
std::optional<Choice> compare_choice(const std::string& flag,
                                     const std::optional<std::string>& typed,
                                     std::initializer_list<Choice> choices) {
    if (!typed) {
        return std::nullopt;
    }
    std::vector<std::string> names;
    for (const auto choice : choices) {
        names.emplace_back(name_of(choice));
    }
    return std::data(choices)[Flag{flag, *typed}.choice(names)];
}

comparing::Comparison comparison_of(const CompareOptions& options) {
    using comparing::Basis;
    using comparing::ScalingKind;
    const comparing::Options wishes{
        compare_choice("--per", options.per, {Basis::step, Basis::time, Basis::run}),
        compare_choice("--scaling", options.scaling, {ScalingKind::strong, ScalingKind::weak}),
        compare_share("--noise", options.noise), compare_share("--fail-if-slower", options.limit)};
    if (options.captures.size() < (options.versus.empty() ? 2U : 1U)) {
        throw std::runtime_error("compare needs two captures or more: foamscope compare A B");
    }
    const auto selection = selection_of(options.selection);
    ProgressLine progress;
    const auto load = [&](const std::vector<std::string>& paths) {
        std::vector<comparing::Run> runs;
        runs.reserve(paths.size());
        for (const auto& path : paths) {
            refuse_log(path);
            progress.erase();
            print_chosen_capture(path);
            runs.push_back(comparing::load_run(path, selection, progress.callback()));
        }
        return runs;
    };
    std::vector<std::vector<comparing::Run>> sides;
    if (options.versus.empty()) {
        sides = comparing::sides_of(load(options.captures));
    } else {
        sides.push_back(load(options.captures));
        sides.push_back(load(options.versus));
    }
    return comparing::compare_sides(std::move(sides), wishes, progress.callback());
}

std::string comparison_text(const comparing::Comparison& comparison,
                            const CompareOptions& options) {
    if (options.json) {
        return json_of(comparison);
    }
    const auto document = document_of(comparison);
    return options.markdown
               ? analysis::render_markdown(document)
               : analysis::render_terminal(document, analysis::style_of_standard_output());
}

void compare_captures(const CompareOptions& options) {
    if (options.html) {
        check_output(*options.html);
    }
    const auto comparison = comparison_of(options);
    if (options.html) {
        write_output(*options.html, [&](std::ostream& out) { out << page_of(comparison); });
        std::cerr << "foamscope: wrote " << analysis::printable(*options.html) << '\n';
    }
    if (!options.html || options.json || options.markdown) {
        write_output("-", [&](std::ostream& out) { out << comparison_text(comparison, options); });
    }
    // A log should show why, wherever the report went.
    if (comparison.limit && (comparison.fails() || options.json || options.html)) {
        std::cerr << "foamscope: " << check_of(comparison) << '\n';
    }
    if (comparison.fails()) {
        throw CheckFailed();
    }
}

}  // namespace

void add_compare(CLI::App& app) {
    auto options = std::make_shared<CompareOptions>();
    auto* command = app.add_subcommand(
        "compare", "Say how runs differ in set-up and time, or how they scale with ranks");
    const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
        command->add_option(name, value, help)->type_name(type);
    };
    add("captures", options->captures, "CAPTURE",
        "Cases (their newest captures), capture directories or files; the first is the baseline");
    add("--vs", options->versus, "CAPTURE",
        "Repeats of the second set-up; the captures before it are then repeats of the first");
    add("--fail-if-slower", options->limit, "N%",
        "Exit with 1 if a run is clearly slower than the baseline, and by more than this");
    add("--noise", options->noise, "N%",
        "What identical runs differ by; by default 5% or more for one pair, and 0 with repeats");
    add("--per", options->per, "WHAT",
        "Compare the same steps (step), the same simulated time (time) or whole runs (run); by "
        "default steps, or time if the time steps differ");
    add("--scaling", options->scaling, "KIND", "strong or weak; by default told from the cells");
    add("--steps", options->selection.steps, "A:B", "Only these time steps of each run");
    add("--time", options->selection.time, "A:B", "Only this simulated time of each run");
    auto* json = command->add_flag("--json", options->json, "Print JSON");
    command->add_flag("--markdown", options->markdown, "Print Markdown")->excludes(json);
    add("--html", options->html, "FILE", "Write one offline page, with plots");
    command->footer(
        "Examples:\n"
        "  foamscope compare before after\n"
        "  foamscope compare old1 old2 old3 --vs new1 new2 new3 --fail-if-slower 5%\n"
        "  foamscope compare ranks8 ranks16 ranks32 --html scaling.html");
    command->callback([options] { compare_captures(*options); });
}

}  // namespace foamscope::cli
