#include "cli/capture_options.h"

#include <charconv>
#include <cmath>
#include <iostream>
#include <stdexcept>

#include "analysis/load.h"
#include "analysis/log/files.h"
#include "analysis/render/words.h"
#include "cli/chosen_capture.h"
#include "format/location.h"

namespace foamscope::cli {
namespace {

// Removes a number from the front of `text`, if there is one.
template <typename T>
std::optional<T> take_number(std::string_view& text) {
    T number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    // Simulated time may be negative. Elsewhere, "-5" is more likely meant as ":5".
    const auto value = static_cast<double>(number);
    if (error != std::errc() || !std::isfinite(value) || (std::is_integral_v<T> && value < 0)) {
        return std::nullopt;
    }
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return number;
}

template <typename T>
analysis::Range<T> parse_range(const std::string& flag, const std::optional<std::string>& typed) {
    if (!typed) {
        return {};
    }
    std::string_view rest = *typed;
    analysis::Range<T> range;
    range.first = range.last = take_number<T>(rest);
    if (rest.starts_with(':') || (range.first && rest.starts_with('-'))) {
        rest.remove_prefix(1);
        range.last = take_number<T>(rest);
    }
    const auto quoted = flag + " \"" + *typed + "\": ";
    if (typed->empty() || !rest.empty()) {
        throw std::runtime_error(quoted + "expected A:B, A:, :B or A, where A and B are " +
                                 (std::is_integral_v<T> ? "whole numbers from 0" : "numbers"));
    }
    if (range.first && range.last && *range.first > *range.last) {
        throw std::runtime_error(quoted + "the range ends before it begins");
    }
    return range;
}

}  // namespace

analysis::Selection selection_of(const CaptureOptions& options) {
    return {parse_range<std::int64_t>("--steps", options.steps),
            parse_range<double>("--time", options.time),
            parse_range<std::uint32_t>("--ranks", options.ranks)};
}

void refuse_log(const std::string& path) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) && analysis::logs::is_log(path)) {
        throw format::CaptureError(
            path,
            "this command needs a capture, and only \"foamscope report\" "
            "reads a log. To record one, add\n"
            "    foamScope { type foamScope; libs (foamScope); }\n"
            "to the functions in system/controlDict, and run the solver. With openfoam.org's "
            "OpenFOAM,\nuse foamscope run instead.");
    }
}

analysis::Profile load_capture(const CaptureOptions& options, ProgressLine& progress,
                               analysis::Detail detail) {
    detail.selection = selection_of(options);
    detail.progress = progress.callback();
    refuse_log(options.capture);
    print_chosen_capture(options.capture);
    return analysis::load_profile(options.capture, detail);
}

void print_problems(const analysis::Profile& profile) {
    for (const auto& problem : profile.problems) {
        std::cerr << analysis::printable("foamscope: " + profile.path + ": " + problem) << '\n';
    }
}

}  // namespace foamscope::cli
