#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/render.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::compare {
namespace {

using document::Heading;
using document::Paragraph;
using document::Table;
using document::Tone;
using Parts = std::vector<document::Part>;

std::string signed_duration(double seconds) {
    return (seconds < 0 ? "-" : seconds > 0 ? "+" : "") + duration(std::abs(seconds));
}

std::string signed_percent(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

std::string factor(double ratio) { return fmt::format("{:.2f}", ratio); }

std::string ends_of(const std::optional<Interval>& interval, std::string (*words)(double)) {
    return interval ? words(interval->low) + " to " + words(interval->high) : "-";
}

std::string iterations_of(const Side& side, const std::string& field) {
    return count(static_cast<std::uint64_t>(std::min(std::round(side.iterations(field)), 0x1p63)));
}

// A column for each side, after one for the rows' names.
Table table_by_side(const Comparison& comparison, const std::string& corner, char alignment) {
    Table table{"l" + std::string(comparison.sides.size(), alignment), {corner}};
    for (const auto& side : comparison.sides) {
        table.header.push_back(side.label);
    }
    return table;
}

void add_row(Table& table, std::string name, const auto& columns, auto cell_of) {
    auto& row = table.rows.emplace_back();
    row.push_back(std::move(name));
    for (const auto& column : columns) {
        row.push_back(cell_of(column));
    }
}

std::string basis_of(const Comparison& comparison) {
    const auto& pieces = comparison.pieces;
    switch (comparison.basis) {
    case Basis::step:
        return fmt::format("Compared step by step: {}, from {:.0f} to {:.0f}.",
                           counted(pieces.size(), "step"), pieces[0].end, pieces.back().end);
    case Basis::time:
        return fmt::format(
            "Compared over the same simulated time, from {:g} to {:g}, however many "
            "steps each run took for it.",
            pieces[0].begin, pieces.back().end);
    case Basis::order:
        return fmt::format(
            "The runs have no step in common, so the first {} of each are compared, "
            "which may not be the same work.",
            counted(pieces.size(), "step"));
    case Basis::run:
        break;
    }
    return "Compared as whole runs.";
}

// The end of a path tells runs apart, and all of it would push the figures out of sight.
std::string end_of_path(const std::string& path) {
    constexpr std::size_t longest = 44;
    const auto slash = path.size() > longest ? path.find('/', path.size() - longest) : path.size();
    return slash < path.size() - 1 ? "..." + path.substr(slash) : path;
}

void add_runs(Parts& parts, const Comparison& comparison) {
    Table table{"llrrrrr", {"", "Capture", "Ranks", "Steps", "Start-up", "Run", "Compared"}};
    for (const auto& side : comparison.sides) {
        for (std::size_t index = 0; index < side.runs.size(); ++index) {
            const auto& run = side.runs[index];
            table.rows.push_back({side.label, end_of_path(run.name), count(side.ranks()),
                                  count(run.overview.steps), duration(run.overview.startup_s),
                                  duration(run.whole.at(wall_time)[0]),
                                  duration(side.totals(wall_time)[index])});
        }
    }
    parts.emplace_back(std::move(table));
    parts.emplace_back(Paragraph{basis_of(comparison) + " Start-up is left out.", Tone::faint});
    for (const auto& warning : comparison.warnings) {
        parts.emplace_back(Paragraph{warning, Tone::warning});
    }
}

void add_settings(Parts& parts, const Comparison& comparison) {
    parts.emplace_back(Heading{"What changed in the set-up"});
    if (comparison.settings.empty()) {
        parts.emplace_back(Paragraph{"Nothing that a capture records.", Tone::faint});
        return;
    }
    auto table = table_by_side(comparison, "Setting", 'l');
    for (const auto& setting : comparison.settings) {
        // In a scaling study these follow from the ranks, and would fill the page.
        if ((setting.name != "binding" && setting.name != "host names") || !comparison.is_study()) {
            add_row(table, setting.name, setting.values, [](const auto& value) {
                constexpr std::size_t longest = 120;
                return value && value->size() > longest
                           ? value->substr(0, value->rfind(' ', longest)) + " ..."
                           : value.value_or("-");
            });
        }
    }
    parts.emplace_back(std::move(table));
}

Paragraph verdict_paragraph(const Side& before, const Side& after, const Difference& difference) {
    const auto figures = fmt::format(
        "{} against {}, {} ({})", duration(after.total(wall_time)),
        duration(before.total(wall_time)), signed_percent(difference.ratio),
        difference.interval ? "95% interval " + ends_of(difference.interval, signed_percent)
                            : "no interval");
    if (difference.verdict == Verdict::unclear) {
        return {fmt::format("No clear difference between {} and {}: {}.", after.label, before.label,
                            figures)};
    }
    const bool is_faster = difference.verdict == Verdict::faster;
    return {fmt::format("{} is {} times as {} as {}: {}.", after.label,
                        factor(is_faster ? 1 / difference.ratio : difference.ratio),
                        is_faster ? "fast" : "slow", before.label, figures),
            is_faster ? Tone::good : Tone::bad};
}

std::string certainty_of(const Comparison& comparison, const Difference& difference) {
    if (difference.has_repeats) {
        return "The intervals come from the spread between the repeated runs." +
               (difference.noise > 0 ? fmt::format(" A further {} is allowed for noise.",
                                                   percent(difference.noise, 1))
                                     : "");
    }
    std::string text = "The intervals come from the steps. ";
    if (!difference.interval) {
        text = comparison.basis == Basis::run
                   ? ""
                   : fmt::format("An interval takes at least {} steps. ", least_steps);
    }
    return text + fmt::format(
                      "One pair of runs cannot show the noise between runs, so {} is "
                      "allowed for it. To measure it, give repeats: A1 A2 A3 --vs B1 B2 B3.",
                      whole_percent(difference.noise, 1));
}

// The phase and the equation that moved most in the direction of the whole.
std::string cause_of(const Side& before, const Side& after, const Difference& difference) {
    const double whole = after.total(wall_time) - before.total(wall_time);
    const auto largest = [&](Quantity::Kind kind) {
        const auto& all = difference.parts;
        const auto part = std::find_if(all.begin(), all.end(), [&](const Part& one) {
            return one.quantity.kind == kind && one.change() / whole > 0;
        });
        return part == all.end() ? nullptr : &*part;
    };
    const auto* phase = largest(before.finest_kind());
    if (phase == nullptr) {
        return {};
    }
    auto text =
        fmt::format("The largest part is in \"{}\": {} of the {}.", title_of(phase->quantity),
                    signed_duration(phase->change()), signed_duration(whole));
    if (const auto* equation = largest(Quantity::Kind::equation);
        equation != nullptr && equation->change() / whole > 0.25) {
        const auto& field = equation->quantity.id;
        text += fmt::format(" Solving for {} accounts for {}, with {} iterations against {}.",
                            field, signed_duration(equation->change()), iterations_of(after, field),
                            iterations_of(before, field));
    }
    return text;
}

void add_parts(Parts& parts, const Side& before, const Side& after, const Difference& difference,
               Quantity::Kind kind, const std::string& name) {
    Table table{"lrrrr", {name, before.label, after.label, "Change", "95% interval"}};
    const bool are_equations = kind == Quantity::Kind::equation;
    if (are_equations) {
        table.alignment += 'r';
        table.header.emplace_back("Iterations");
    }
    for (const auto& part : difference.parts) {
        if (part.quantity.kind != kind) {
            continue;
        }
        table.rows.push_back({title_of(part.quantity), duration(part.before), duration(part.after),
                              signed_duration(part.change()),
                              ends_of(part.interval, signed_duration)});
        if (are_equations) {
            table.rows.back().push_back(iterations_of(before, part.quantity.id) + " -> " +
                                        iterations_of(after, part.quantity.id));
        }
    }
    if (table.rows.size() > (are_equations ? 0U : 1U)) {
        parts.emplace_back(std::move(table));
    }
}

void add_verdicts(Parts& parts, const Comparison& comparison) {
    const auto& before = comparison.sides[0];
    for (std::size_t index = 0; index < comparison.differences.size(); ++index) {
        const auto& after = comparison.sides[index + 1];
        const auto& difference = comparison.differences[index];
        auto verdict = verdict_paragraph(before, after, difference);
        if (difference.verdict != Verdict::unclear) {
            verdict.text += " " + cause_of(before, after, difference);
        }
        parts.emplace_back(std::move(verdict));
        parts.emplace_back(Paragraph{certainty_of(comparison, difference), Tone::faint});
    }
}

void add_breakdowns(Parts& parts, const Comparison& comparison) {
    const auto& before = comparison.sides[0];
    for (std::size_t index = 0; index < comparison.differences.size(); ++index) {
        const auto& after = comparison.sides[index + 1];
        parts.emplace_back(
            Heading{fmt::format("Where {} differs from {}", after.label, before.label)});
        for (const auto& [kind, name] : {std::pair{Quantity::Kind::phase, "Phase"},
                                         {Quantity::Kind::equation, "Linear solver"},
                                         {Quantity::Kind::activity, "Activity"}}) {
            add_parts(parts, before, after, comparison.differences[index], kind, name);
        }
    }
}

Paragraph scaling_paragraph(const Scaling& scaling) {
    const auto& last = scaling.points.back();
    auto text = fmt::format("From {} to {}, the speed-up is {} of an ideal {:g}: {} efficient.",
                            count(scaling.points[0].ranks), counted(last.ranks, "rank"),
                            factor(last.speedup), std::round(100 * last.ideal_speedup) / 100,
                            whole_percent(last.efficiency(), 1));
    if (!scaling.bottleneck) {
        return {text + " Nothing has stopped scaling yet.", Tone::good};
    }
    const auto& worst = *scaling.bottleneck;
    return {text + fmt::format(" \"{}\" scales worst, from {} on. On {} it takes {} more than it "
                               "ideally would, which is {} of the run.",
                               title_of(worst.quantity), counted(worst.from_ranks, "rank"),
                               count(last.ranks), duration(worst.excess_s),
                               whole_percent(worst.share, 1)),
            Tone::warning};
}

std::string kind_of(const Scaling& scaling) {
    if (scaling.kind == ScalingKind::strong) {
        return scaling.is_from_cells
                   ? "Strong scaling: the runs have the same number of cells."
                   : "Strong scaling: the runs are taken to do the same work (see --scaling).";
    }
    if (!scaling.is_from_cells) {
        return "Weak scaling: the work is taken to grow with the ranks.";
    }
    return std::string(scaling.kind == ScalingKind::weak
                           ? "Weak scaling: the cells grow with the ranks."
                           : "Neither strong nor weak scaling: the cells differ, but not as the "
                             "ranks do.") +
           " The speed-up is in cells per second.";
}

void add_speedups(Parts& parts, const Comparison& comparison) {
    const auto& scaling = *comparison.scaling;
    parts.emplace_back(Heading{"Scaling"});
    Table table{"rrrrrrr",
                {"Ranks", "Cells", "Time", "Speed-up", "95% interval", "Ideal", "Efficiency"}};
    for (const auto& point : scaling.points) {
        const auto& side = comparison.sides[point.side];
        table.rows.push_back({count(point.ranks), count(side.runs[0].overview.cells),
                              duration(side.total(wall_time)), factor(point.speedup),
                              ends_of(point.speedup_interval, factor), factor(point.ideal_speedup),
                              whole_percent(point.efficiency(), 1)});
    }
    parts.emplace_back(std::move(table));
    const auto& all = comparison.differences;
    const bool are_repeated =
        std::all_of(all.begin(), all.end(), [](const auto& one) { return one.has_repeats; });
    parts.emplace_back(Paragraph{
        kind_of(scaling) +
            (are_repeated ? "" : " Without repeats, an interval misses the noise between runs."),
        Tone::faint});

    Table pop{"l" + std::string(scaling.points.size(), 'r'), {"POP's metrics, by ranks"}};
    for (const auto& point : scaling.points) {
        pop.header.push_back(count(point.ranks));
    }
    for (const auto& metric : pop_metrics) {
        add_row(pop, std::string(metric.title), scaling.points, [&](const ScalingPoint& point) {
            const auto& value = point.*metric.value;
            return value ? whole_percent(*value, 1) : "-";
        });
    }
    parts.emplace_back(std::move(pop));
}

void add_times_by_ranks(Parts& parts, const Comparison& comparison) {
    const auto& sides = comparison.sides;
    parts.emplace_back(Heading{"Where the time goes"});
    for (const auto& [kind, name] : {std::pair{Quantity::Kind::phase, "Phase"},
                                     {Quantity::Kind::equation, "Linear solver"},
                                     {Quantity::Kind::iterations, "Iterations"},
                                     {Quantity::Kind::activity, "Activity"}}) {
        auto table = table_by_side(comparison, name, 'r');
        for (const auto& entry : sides[0].aligned[0]) {
            const auto& quantity = entry.first;
            const auto has_it = [&](const Side& side) { return side.total(quantity) > 0; };
            if (quantity.kind == kind && std::any_of(sides.begin(), sides.end(), has_it)) {
                add_row(table, title_of(quantity), sides, [&](const Side& side) {
                    return quantity.kind == Quantity::Kind::iterations
                               ? iterations_of(side, quantity.id)
                               : duration(side.total(quantity));
                });
            }
        }
        if (table.rows.size() > (kind == Quantity::Kind::phase ? 1U : 0U)) {
            parts.emplace_back(std::move(table));
        }
    }
}

}  // namespace

std::string check_of(const Comparison& comparison) {
    const auto limit = fmt::format("the limit of {:g}%", 100 * *comparison.limit);
    std::string passed = "Check passed: nothing is slower by more than " + limit + ".";
    for (std::size_t index = 0; index < comparison.differences.size(); ++index) {
        const auto& difference = comparison.differences[index];
        const auto excess =
            fmt::format("{} took {} longer than {}, over {}", comparison.sides[index + 1].label,
                        percent(difference.ratio - 1, 1), comparison.sides[0].label, limit);
        if (difference.exceeds(*comparison.limit)) {
            return "Check failed: " + excess + ".";
        }
        if (difference.ratio > 1 + *comparison.limit) {
            passed = "Check passed: " + excess + ", but noise could explain that.";
        }
    }
    return passed;
}

document::Document document_of(const Comparison& comparison) {
    const auto& run = comparison.sides[0].runs[0];
    const bool is_study = comparison.is_study();
    document::Document document{fmt::format("{}: {}", is_study ? "Scaling" : "Comparison",
                                            fact(run.profile.run, "program").value_or(run.name)),
                                {}};
    auto& parts = document.parts;
    if (!is_study) {
        add_verdicts(parts, comparison);
    }
    if (comparison.scaling) {
        parts.emplace_back(scaling_paragraph(*comparison.scaling));
    }
    if (comparison.limit) {
        parts.emplace_back(
            Paragraph{check_of(comparison), comparison.fails() ? Tone::bad : Tone::plain});
    }
    add_runs(parts, comparison);
    if (comparison.scaling) {
        add_speedups(parts, comparison);
    }
    add_settings(parts, comparison);
    (is_study ? add_times_by_ranks : add_breakdowns)(parts, comparison);
    return document;
}

}  // namespace foamscope::analysis::compare
