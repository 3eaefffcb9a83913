#include <fmt/core.h>

#include <cmath>

#include "analysis/render/terminal.h"
#include "analysis/render/words.h"
#include "cli/map/outcome.h"

namespace foamscope::cli::map {
namespace {

using analysis::counted;
using analysis::document::Document;
using analysis::document::Heading;
using analysis::document::Paragraph;
using analysis::document::Table;
using analysis::document::Tone;

constexpr double largest_count = 1e15;

std::string plain_number(double value) {
    return value < largest_count && (value >= 1000 || value == std::floor(value))
               ? analysis::count(static_cast<std::uint64_t>(std::llround(value)))
               : fmt::format("{:.4g}", value);
}

std::string weight_text(double weight, Unit unit) {
    if (unit == Unit::bytes && weight < largest_count) {
        return analysis::byte_size(static_cast<std::uint64_t>(weight));
    }
    return unit == Unit::time ? analysis::duration(weight) : plain_number(weight);
}

std::string change_text(double before, double after) {
    if (before == after) {
        return "";
    }
    const double percent = 100 * (after - before) / before;
    return before > 0 ? fmt::format("{:+.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0) : "up";
}

std::string traffic_text(const Outcome& outcome) {
    const auto& input = outcome.input;
    const auto volume = weight_text(outcome.trials.present.volume, input.unit);
    const auto total = input.unit == Unit::bytes    ? volume + " sent"
                       : input.unit == Unit::time   ? volume + " of transfer"
                       : input.unit == Unit::weight ? "a weight of " + volume
                       : input.unit == Unit::faces  ? volume + " processor faces"
                                                    : volume + " messages";
    return fmt::format("Traffic: {} between {} of ranks, from {}", total,
                       counted(input.traffic.edge_count(), "pair"),
                       input.path == "." ? "the case" : input.path);
}

std::string machine_text(const Target& target) {
    const auto& machine = target.machine;
    return fmt::format("Machine: {}{}, from {}", counted(machine.size(), "slot"),
                       machine.hosts.empty() ? "" : " on " + counted(target.host_count(), "host"),
                       analysis::listed(target.sources));
}

// What is cut at a level is what lies between the groups of the one below.
std::string level_text(const mapping::Machine& machine, std::size_t index) {
    const auto& level = machine.levels[index];
    const auto distance = plain_number(level.distance);
    if (index + 1 == machine.levels.size() && machine.fabric) {
        return fmt::format("Cut across the {} ({} a step)", level.name, distance);
    }
    const bool is_in_host = level.name == "cache" || level.name == "memory" ||
                            level.name == "socket" || level.name == "host";
    const std::string first = is_in_host ? "core" : machine.hosts.empty() ? "slot" : "host";
    const auto& below = index == 0 ? first : machine.levels[index - 1].name;
    if (below.starts_with("level ") || (index == 0 && level.name.starts_with("level "))) {
        return fmt::format("Cut at level {} (distance {})", index + 1, distance);
    }
    return fmt::format("Cut between {}{} (distance {})", below == "memory" ? "NUMA node" : below,
                       below.ends_with("ch") ? "es" : "s", distance);
}

Table quality_table(const Outcome& outcome) {
    const auto& before = outcome.trials.present;
    const auto& after = outcome.trials.chosen.quality;
    const auto& machine = outcome.target.machine;
    Table table{"lrrr", {"", "Present", "Proposed", "Change"}};
    const auto add = [&](const std::string& label, double one, double other, Unit unit) {
        table.rows.push_back(
            {label, weight_text(one, unit), weight_text(other, unit), change_text(one, other)});
    };
    const auto unit = outcome.input.unit;
    for (auto level = machine.levels.size(); level-- > 0;) {
        add(level_text(machine, level), before.cut[level], after.cut[level], unit);
    }
    add("Cost (volume x distance)", before.cost, after.cost, unit);
    add("Mean dilation", before.mean_dilation, after.mean_dilation, Unit::weight);
    add("Largest dilation", before.max_dilation, after.max_dilation, Unit::weight);
    add("Congestion", before.congestion, after.congestion, unit);
    table.rows.push_back({"Load balance", analysis::percent(before.load_balance, 1),
                          analysis::percent(after.load_balance, 1), ""});
    return table;
}

Table comparison_table(const Outcome& outcome) {
    const auto unit = outcome.input.unit;
    const auto& present = outcome.trials.present;
    Table table{"lrrrrrrr",
                {"", "Cost", "Change", "Top cut", "Dilation", "Congestion", "Balance", "Time"}};
    const auto add = [&](std::string_view name, const mapping::Quality& quality,
                         const std::string& time) {
        table.rows.push_back(
            {std::string(name), weight_text(quality.cost, unit),
             change_text(present.cost, quality.cost), weight_text(quality.cut.back(), unit),
             plain_number(quality.mean_dilation), weight_text(quality.congestion, unit),
             analysis::percent(quality.load_balance, 1), time});
    };
    add("present", present, "");
    for (const auto& trial : outcome.trials.compared) {
        add(trial.strategy, trial.quality, analysis::duration(trial.time_s));
    }
    return table;
}

std::string written_text(const Output& output) {
    const auto* verb = output.is_written ? "Wrote" : "Without --dry-run, this writes";
    if (!output.new_case.empty()) {
        return fmt::format("{} the case {}, whose subdomains have new numbers. To run it:", verb,
                           output.new_case);
    }
    return fmt::format("{} {} for {}. To run with this placement:", verb,
                       analysis::listed(output.files), output.launcher->title);
}

Document document_of(const Outcome& outcome) {
    const auto& [input, target, search, trials, verdict, output, notes] = outcome;
    Document document{"Placement of " + counted(input.traffic.size(), "rank"), {}};
    const auto add = [&document](auto part) { document.parts.emplace_back(std::move(part)); };
    add(Paragraph{traffic_text(outcome)});
    add(Paragraph{machine_text(target)});
    add(Paragraph{target.job ? "Present: as in the capture" : "Present: linear, host after host"});
    add(Paragraph{fmt::format("Proposed: by {} with seed {}, found in {}", trials.chosen.strategy,
                              search.seed, analysis::duration(trials.chosen.time_s))});
    add(quality_table(outcome));
    if (input.unit == Unit::time) {
        add(Paragraph{input.basis, Tone::faint});
    }
    if (search.compares) {
        add(Heading{"Strategies"});
        add(comparison_table(outcome));
    }
    add(Heading{"Time that it can save"});
    add(Paragraph{verdict.summary, verdict.reason == "estimated" ? Tone::good : Tone::plain});
    if (!verdict.basis.empty()) {
        add(Paragraph{verdict.basis, Tone::faint});
    }
    if (!notes.empty()) {
        add(Heading{"Notes"});
    }
    for (const auto& note : notes) {
        add(Paragraph{note});
    }
    if (!output.commands.empty()) {
        add(Heading{written_text(output)});
    } else if (target.machine.hosts.empty()) {
        add(Heading{"No file is written"});
        add(
            Paragraph{"The hosts have no names: give --hostfile or --nodes. --json has the "
                      "placement."});
    }
    return document;
}

}  // namespace

std::string text_of(const Outcome& outcome) {
    auto text =
        analysis::render_terminal(document_of(outcome), analysis::style_of_standard_output());
    // Not through the renderer, which would change letters that the locale lacks.
    for (const auto& command : outcome.output.commands) {
        text.append("  ").append(command).append("\n");
    }
    return text;
}

}  // namespace foamscope::cli::map
