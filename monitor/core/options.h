// The monitor's settings. The function object's dictionary, the flags of `foamscope run` and the
// variables that pass those on are all read through one table.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "comm/collectives/backend.h"
#include "comm/untrapped.h"
#include "monitor/probes/probes.h"

namespace foamscope::monitor {

enum class TraceMode { off, sampled, all };

struct Options {
    std::chrono::nanoseconds flush_interval = std::chrono::seconds(5);
    TraceMode trace = TraceMode::sampled;
    std::uint64_t trace_budget_bytes = std::uint64_t{4} << 20U;
    ProbeOptions probes;
    std::optional<collectives::Mode> collectives;  ///< Off, unless it is given.
    std::string topology;                          ///< A file, or empty.
};

inline char in_lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, in_lower_case, in_lower_case);
}

namespace option_parsers {

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return equal_ignoring_case(text, word); });
}

inline bool is_off(std::string_view text) {
    return is_one_of(text, {"off", "no", "false", "none"});
}
inline bool is_on(std::string_view text) { return is_one_of(text, {"on", "yes", "true"}); }

/// The number times `unit`, rounded up, if it is from 0 to `most`.
inline std::optional<std::uint64_t> amount(std::string_view text, double most, double unit) {
    const Untrapped untrapped;
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() ||
        !(value >= 0 && value <= most)) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(std::ceil(value * unit));
}

inline bool flush_interval(Options& options, std::string_view text) {
    const auto nanoseconds = amount(text, 86400, 1e9);
    if (nanoseconds) {
        options.flush_interval = std::chrono::nanoseconds(*nanoseconds);
    }
    return nanoseconds.has_value();
}

inline bool trace(Options& options, std::string_view text) {
    if (is_off(text)) {
        options.trace = TraceMode::off;
    } else if (is_on(text) || equal_ignoring_case(text, "sampled")) {
        options.trace = TraceMode::sampled;
    } else if (equal_ignoring_case(text, "all")) {
        options.trace = TraceMode::all;
    } else {
        return false;
    }
    return true;
}

inline bool trace_budget(Options& options, std::string_view text) {
    const auto bytes = amount(text, 1e6, 1U << 20U);
    options.trace_budget_bytes = bytes.value_or(options.trace_budget_bytes);
    return bytes.has_value();
}

inline bool counters(Options& options, std::string_view text) {
    constexpr std::string_view separators = " \t\r\n,()\"";
    options.probes.counts = !is_off(text);
    options.probes.events.clear();
    if (is_off(text) || is_on(text) || equal_ignoring_case(text, "default")) {
        return true;
    }
    for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const auto end = text.find_first_of(separators, at);
        options.probes.events.emplace_back(text.substr(at, end - at));
        at = text.find_first_not_of(separators, end);
    }
    return !options.probes.events.empty();
}

inline bool sample_rate(Options& options, std::string_view text) {
    const auto hertz = is_off(text) ? 0 : amount(text, ProbeOptions::max_sample_hz, 1);
    options.probes.sample_hz = static_cast<unsigned>(hertz.value_or(options.probes.sample_hz));
    return hertz.has_value();
}

inline bool collectives_mode(Options& options, std::string_view text) {
    std::string name(is_off(text) ? "off" : is_on(text) ? "tree" : text);
    std::ranges::transform(name, name.begin(), in_lower_case);
    options.collectives = collectives::mode_named(name);
    return options.collectives.has_value();
}

inline bool topology_file(Options& options, std::string_view text) {
    options.topology = is_off(text) ? "" : text;
    return !text.empty();
}

}  // namespace option_parsers

struct Option {
    const char* keyword;
    const char* flag;
    const char* variable;
    const char* fallback;  ///< The default, as a user would write it.
    const char* meaning;
    const char* expected;  ///< Completes "… must be".
    /// False, and the default stays, if the text is not as expected.
    bool (*parse)(Options&, std::string_view);
};

inline constexpr std::array<Option, 7> option_table{{
    {"flushInterval", "--flush-interval", "FOAMSCOPE_FLUSH_INTERVAL", "5",
     "The most seconds that a crash may lose", "a number of seconds from 0 to 86400",
     option_parsers::flush_interval},
    {"trace", "--trace", "FOAMSCOPE_TRACE", "sampled",
     "Record single events, to find who waits for whom: off, sampled or all", "off, sampled or all",
     option_parsers::trace},
    {"traceBudget", "--trace-budget", "FOAMSCOPE_TRACE_BUDGET", "4",
     "The most MiB of sampled events for each rank", "a number of MiB from 0 to 1000000",
     option_parsers::trace_budget},
    {"counters", "--counters", "FOAMSCOPE_COUNTERS", "default",
     "PAPI events, joined by commas, or off", "off, default or a list of PAPI events",
     option_parsers::counters},
    {"sampleRate", "--sample-rate", "FOAMSCOPE_SAMPLE_RATE", "50",
     "Samples of the program counter in a second; 0 for none",
     "a number of samples in a second, from 0 to 1000", option_parsers::sample_rate},
    {"collectives", "--collectives", "FOAMSCOPE_COLLECTIVES", "off",
     "Broadcast, reduce and meet along trees: off, tree, two-level, binomial or auto",
     "off, tree, two-level, binomial or auto", option_parsers::collectives_mode},
    {"topology", "--topology", "FOAMSCOPE_TOPOLOGY", "none",
     "Slurm's topology.conf or a site file, for --collectives and --reorder", "the name of a file",
     option_parsers::topology_file},
}};

}  // namespace foamscope::monitor
