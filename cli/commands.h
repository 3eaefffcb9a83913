// Each subcommand adds itself to the program, and runs from its callback. Any exception that
// escapes one, but for CheckFailed, is printed, and the exit status is 2.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "analysis/findings/finding.h"

namespace foamscope::cli {

/// Thrown once a requested check has failed and has been reported. The exit status is then 1.
struct CheckFailed : std::exception {};

/// The value of --role, in any letter case. Throws std::runtime_error.
analysis::Role role_named(const std::string& name);

void add_report(CLI::App& app);
void add_export(CLI::App& app);
void add_watch(CLI::App& app);
void add_compare(CLI::App& app);
void add_calibrate(CLI::App& app);
void add_predict(CLI::App& app);
void add_tune(CLI::App& app);
void add_doctor(CLI::App& app);
/// --generate, which prints the manual page or a completion, and ends the program as --help does.
void add_generate(CLI::App& app);
/// `after_dashes` are the arguments that follow "--", which the parser must not see.
void add_map(CLI::App& app, const std::vector<std::string>& after_dashes);
void add_run(CLI::App& app, const std::vector<std::string>& after_dashes);

}  // namespace foamscope::cli
