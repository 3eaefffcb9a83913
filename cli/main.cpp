#include <algorithm>
#include <iostream>

#include "analysis/render/words.h"
#include "cli/commands.h"

namespace {

constexpr int check_failed = 1;
constexpr int bad_usage_or_input = 2;

int run(int argc, char** argv) {
    CLI::App app("Shows where an OpenFOAM or MPI run spent its time.", "foamscope");
    app.set_version_flag("--version", "foamscope " FOAMSCOPE_VERSION);
    app.require_subcommand(0, 1);
    foamscope::cli::add_report(app);
    foamscope::cli::add_watch(app);
    foamscope::cli::add_export(app);
    foamscope::cli::add_compare(app);
    foamscope::cli::add_calibrate(app);
    foamscope::cli::add_predict(app);
    foamscope::cli::add_tune(app);
    // A program's own arguments reach it untouched; CLI11 would take "[a,b]" for a list.
    char** end = argv + argc;
    const std::string_view command = argc > 1 ? argv[1] : "";
    char** dashes =
        command == "run" || command == "map" ? std::find(argv, end, std::string_view("--")) : end;
    const std::vector<std::string> program(dashes == end ? end : dashes + 1, end);
    foamscope::cli::add_map(app, program);
    foamscope::cli::add_run(app, program);
    foamscope::cli::add_doctor(app);
    foamscope::cli::add_generate(app);
    app.footer(
        "Example: add this to system/controlDict, run the solver, then \"foamscope report\".\n"
        "  functions { foamScope { type foamScope; libs (foamScope); } }");
    try {
        app.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_usage_or_input;
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return bad_usage_or_input;
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const foamscope::cli::CheckFailed&) {
        return check_failed;
    } catch (const std::bad_alloc&) {
        std::cerr << "foamscope: out of memory. Select fewer --steps or --ranks, or use a machine "
                     "with more.\n";
        return bad_usage_or_input;
    } catch (const std::exception& error) {
        std::istringstream message(std::string("foamscope: ") + error.what());
        for (std::string line; std::getline(message, line);) {
            std::cerr << foamscope::analysis::printable(line) << '\n';
        }
        return bad_usage_or_input;
    }
}
