// What the subcommands that read a capture have in common. See also output_file.h.
#pragma once

#include <string>

#include "analysis/profile_builder.h"
#include "cli/progress_line.h"

namespace foamscope::cli {

/// As the user typed them.
struct CaptureOptions {
    std::string capture = ".";
    std::optional<std::string> steps;
    std::optional<std::string> time;
    std::optional<std::string> ranks;
};

/// Adds the capture argument, --steps, --time and --ranks to a CLI::App. This is a template so
/// that capture_options.cpp need not compile CLI11.
void add_capture_options(auto& command, CaptureOptions& options) {
    command.add_option("capture", options.capture,
                       "A case (its newest capture), capture directory or capture file; "
                       "by default the current directory");
    command.add_option("--steps", options.steps, "Only these time steps: 10:20, 10:, :20 or 10")
        ->type_name("A:B");
    command
        .add_option("--time", options.time,
                    "Only this simulated time; for a program without steps, seconds of wall time")
        ->type_name("A:B");
    command.add_option("--ranks", options.ranks, "Only these ranks")->type_name("A:B");
}

/// Throws, with a message for the user, on a bad range.
analysis::Selection selection_of(const CaptureOptions& options);

/// Throws, with a message for the user, if `path` is a solver's log. Only `report` reads those.
void refuse_log(const std::string& path);

/// Reads the selected part of the capture; `detail` says which bulky parts to keep. Throws, with
/// a message for the user, on a bad range or capture.
analysis::Profile load_capture(const CaptureOptions& options, ProgressLine& progress,
                               analysis::Detail detail = {});

/// Lists the profile's problems on standard error, for output in which nobody would see them.
void print_problems(const analysis::Profile& profile);

}  // namespace foamscope::cli
