#include "analysis/log/syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace foamscope::analysis::logs::line {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::size_t longest_name = 200;
constexpr double longest_run_s = 1e9;

std::string_view trimmed(std::string_view text) {
    // After a lost host, a file may have zeros where its last lines should be.
    const auto is_blank = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
    while (!text.empty() && is_blank(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_blank(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

bool take(std::string_view& text, std::string_view start) {
    const bool is_there = text.starts_with(start);
    text.remove_prefix(is_there ? start.size() : 0);
    return is_there;
}

bool take_through(std::string_view& text, std::string_view part) {
    const auto at = text.find(part);
    text.remove_prefix(at == nowhere ? 0 : at + part.size());
    return at != nowhere;
}

template <typename Number>
std::optional<Number> take_a(std::string_view& text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return error == std::errc() ? std::optional(number) : std::nullopt;
}

// A filter such as grc puts a terminal's codes around a line.
std::string_view without_colour(std::string_view text) {
    while (text.starts_with("\x1B[") && take_through(text, "m")) {
    }
    for (auto at = text.ends_with('m') ? text.rfind("\x1B[") : nowhere;
         at != nowhere && text.find('m', at) == text.size() - 1; at = text.rfind("\x1B[")) {
        text = text.substr(0, at);
    }
    return text;
}

// Removes "[1,0]<stdout>:" (Open MPI), "[0]" (MPICH, Pout) or "0:" (Slurm), and returns the rank.
std::uint32_t take_tag(std::string_view& text) {
    auto rest = text;
    std::optional<std::uint32_t> rank;
    if (take_through(rest, "<stdout>:") || take_through(rest, "<stderr>:")) {
        auto tag = text.substr(0, text.size() - rest.size());
        rank = take_through(tag, ",") ? take_a<std::uint32_t>(tag).value_or(0) : 0;
    } else {
        const bool has_bracket = take(rest, "[");
        rank = take_a<std::uint32_t>(rest);
        rank = take(rest, has_bracket ? "]" : ": ") ? rank : std::nullopt;
    }
    text = rank ? trimmed(rest) : text;
    return rank.value_or(0);
}

// "12.5 s", or "[[days-]hh:]mm:ss[.ff]".
std::optional<double> take_seconds(std::string_view& text) {
    auto number = take_a<double>(text);
    double days = 0;
    if (number && take(text, "-")) {
        days = *number;
        number = take_a<double>(text);
    }
    bool is_whole = take(text, " s");
    while (number && take(text, ":")) {
        const auto size = text.size();
        const auto next = take_a<double>(text);
        number = next ? std::optional(*number * 60 + *next) : std::nullopt;
        is_whole = size - text.size() >= 2;
    }
    const double seconds = days * 86400 + number.value_or(0);
    return number && is_whole && seconds >= 0 && seconds < longest_run_s ? std::optional(seconds)
                                                                         : std::nullopt;
}

Line clocks_in(std::string_view text) {
    const auto cpu_s = take_seconds(text);
    const auto wall_s = take_through(text, "ClockTime = ") ? take_seconds(text) : std::nullopt;
    return cpu_s && wall_s ? Line(Clocks{*cpu_s, *wall_s}) : Other();
}

// A coupled solver prints the counts of all components on the line of each.
std::optional<std::uint32_t> own_count(std::string_view text, std::string_view field) {
    std::array<std::uint32_t, 9> counts{};
    std::size_t size = 0;
    for (; size < counts.size() && !text.starts_with(')'); ++size, take(text, " ")) {
        counts[size] = take_a<std::uint32_t>(text).value_or(0);
    }
    if (text != ")") {
        return std::nullopt;
    }
    const std::string_view names = size == 9   ? "xxxyxzyxyyyzzxzyzz"
                                   : size == 6 ? "xxxyxzyyyzzz"
                                               : "xyz";
    const std::size_t width = names.size() > 3 ? 2 : 1;
    for (std::size_t index = 0; index * width < names.size(); ++index) {
        if (field.ends_with(names.substr(index * width, width))) {
            return counts[index];
        }
    }
    return counts[0];
}

// The text on either side of "Solving for ".
Line solve_in(std::string_view before, std::string_view after) {
    if (before.empty()) {
        const bool is_fluid = take(after, "fluid region ");
        const bool is_region = is_fluid || take(after, "solid region ");
        return is_region ? Line(Region{after.substr(0, longest_name), is_fluid}) : Other();
    }
    const auto field_end = std::min(after.find(", Initial residual = "), after.find(":  solution"));
    if (!before.ends_with(':') || std::max(field_end, before.size()) > longest_name) {
        return Other();
    }
    before.remove_suffix(1);
    const auto solver_start = before.rfind(' ') + 1;
    const auto prefix = trimmed(before.substr(0, solver_start));
    Solve solve{prefix.find(' ') == nowhere ? prefix : std::string_view(),
                before.substr(solver_start), after.substr(0, field_end)};
    after.remove_prefix(field_end);
    if (!take(after, ", Initial residual = ")) {
        return after.ends_with("singularity") ? Line(solve) : Other();
    }
    solve.initial_residual = take_a<double>(after);
    if (take_through(after, ", Final residual = ")) {
        solve.final_residual = take_a<double>(after);
    }
    if (!take_through(after, ", No Iterations ")) {
        return Other();
    }
    const bool is_list = take(after, "(");
    const auto count = is_list ? own_count(after, solve.field) : take_a<std::uint32_t>(after);
    solve.iterations = count.value_or(0);
    // Anything after the count is another writer's text, which may have cut it short.
    return count && (is_list || after.empty()) ? Line(solve) : Other();
}

std::optional<Line> step_in(std::string_view text) {
    const bool is_time = take(text, "Time = ");
    if (!is_time && !take(text, "Iteration: ") && !take(text, "Iteration = ") &&
        !take(text, "Crank angle = ") && !take(text, "Engine time = ")) {
        return std::nullopt;
    }
    const auto time = take_a<double>(text);
    return time && std::isfinite(*time) ? Line(StepStart{*time, !is_time}) : Other();
}

std::optional<Line> header_in(std::string_view text) {
    constexpr std::size_t colon = 7;
    constexpr std::array<std::string_view, 10> keys{"Build", "Exec", "Date",   "Time",  "Host",
                                                    "I/O",   "Case", "nProcs", "Hosts", "Slaves"};
    if (text.size() <= colon || text[colon] != ':') {
        return std::nullopt;
    }
    const auto key = trimmed(text.substr(0, colon));
    return std::ranges::find(keys, key) == keys.end()
               ? std::nullopt
               : std::optional<Line>(Header{key, trimmed(text.substr(colon + 1))});
}

std::optional<Line> size_in(std::string_view text) {
    const bool is_mesh = take(text, "Refined from ") || take(text, "Unrefined from ");
    if (!is_mesh && !take(text, "Current number of parcels")) {
        return std::nullopt;
    }
    const auto count =
        take_through(text, is_mesh ? " to " : "= ") ? take_a<std::uint64_t>(text) : std::nullopt;
    const auto size = std::min(static_cast<double>(count.value_or(0)), 1e15);
    return !count ? Line(Other()) : is_mesh ? Line(Cells{size}) : Parcels{size};
}

Line failure_in(std::string_view text, std::string_view otherwise) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> signs{
        {{"FOAM FATAL", "a fatal error"},
         {"Fpe::sigHandler", "a floating-point exception"},
         {"Floating point exception (core", "a floating-point exception"},
         {"(Floating point exception)", "a floating-point exception"},
         {"Segv::sigHandler", "a segmentation fault"},
         {"Segmentation fault", "a segmentation fault"},
         {"DUE TO TIME LIMIT", "the job's time limit"}}};
    for (const auto& [sign, cause] : signs) {
        if (text.find(sign) != nowhere) {
            return Failure{cause};
        }
    }
    return Other{otherwise};
}

}  // namespace

Line parse(std::string_view text) {
    text = trimmed(without_colour(text.substr(0, text.find_last_not_of('\r') + 1)));
    if (take_tag(text) != 0) {
        return failure_in(text, {});
    }
    if (text.empty()) {
        return Other();
    }
    constexpr std::string_view solving = "Solving for ";
    if (const auto at = text.find(solving); at != nowhere) {
        return solve_in(trimmed(text.substr(0, at)), text.substr(at + solving.size()));
    }
    if (take(text, "ExecutionTime = ")) {
        return clocks_in(text);
    }
    if (text == "End" || text == "End." || text == "end") {
        return End();
    }
    if (text == "Solving energy coupled regions") {
        return Region();
    }
    for (const auto reader : {step_in, header_in, size_in}) {
        if (const auto line = reader(text)) {
            return *line;
        }
    }
    return failure_in(text, text);
}

bool marks_a_log(const Line& line) {
    const auto* header = std::get_if<Header>(&line);
    return std::holds_alternative<Clocks>(line) || std::holds_alternative<Solve>(line) ||
           (header != nullptr && (header->key == "Exec" || header->key == "nProcs"));
}

}  // namespace foamscope::analysis::logs::line
