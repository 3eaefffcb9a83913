// Each subcommand adds itself to the program, and runs from its callback. Any exception that
// escapes one is printed, and the exit status is 2.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace foamscope::cli {

void add_report(CLI::App& app);
void add_export(CLI::App& app);
void add_watch(CLI::App& app);
void add_compare(CLI::App& app);
void add_calibrate(CLI::App& app);
void add_predict(CLI::App& app);
void add_tune(CLI::App& app);
/// `after_dashes` are the arguments that follow "--", which the parser must not see.
void add_map(CLI::App& app, const std::vector<std::string>& after_dashes);
void add_run(CLI::App& app, const std::vector<std::string>& after_dashes);

}  // namespace foamscope::cli
