#include "analysis/render/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/from_log.h"
#include "analysis/render/cost.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::render {
namespace {

void drop_unknown_columns(Table& table) {
    for (auto column = table.alignment.size(); column-- > 1;) {
        const auto is_unknown = [&](const auto& row) { return row[column] == unknown; };
        if (std::all_of(table.rows.begin(), table.rows.end(), is_unknown)) {
            const auto offset = static_cast<std::ptrdiff_t>(column);
            for (auto& row : table.rows) {
                row.erase(row.begin() + offset);
            }
            if (!table.header.empty()) {
                table.header.erase(table.header.begin() + offset);
            }
            table.alignment.erase(column, 1);
        }
    }
}

template <typename T>
void describe(const Range<T>& range, std::string_view one, std::string_view many,
              std::vector<std::string>& phrases) {
    if (range.first && range.last) {
        phrases.push_back(*range.first == *range.last
                              ? fmt::format("{} {}", one, *range.first)
                              : fmt::format("{} {} to {}", many, *range.first, *range.last));
    } else if (range.first) {
        phrases.push_back(fmt::format("{} from {}", many, *range.first));
    } else if (range.last) {
        phrases.push_back(fmt::format("{} up to {}", many, *range.last));
    }
}

// A dictionary means the same on fewer lines, unless it has directives or comments.
Change tightened(Change change) {
    constexpr std::size_t width = 72;
    if (change.text.find('{') == std::string::npos || change.where.find('/') == std::string::npos ||
        change.text.find_first_of("#/") != std::string::npos) {
        return change;
    }
    std::string text;
    std::size_t line_start = 0;
    for (auto line : lines_of(change.text)) {
        line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
        if (text.size() - line_start + line.size() >= width && !text.empty()) {
            line_start = text.size() + 1;
            text += "\n   ";
        }
        text += text.empty() ? "" : " ";
        text += line;
    }
    return {change.where, text};
}

document::Action explained(const Diagnosis& diagnosis, const Finding& finding) {
    auto action = action_of(diagnosis, finding, true);
    action.paragraphs = {{finding.evidence},
                         {finding.advice},
                         {fmt::format("[{}] {}", finding.id, finding.basis), Tone::faint}};
    return action;
}

}  // namespace

Report::Report(const Diagnosis& of, bool in_full)
    : diagnosis(of), profile(of.profile), waits(of.waits), full(in_full) {}

void Report::heading(std::string text) {
    document.parts.emplace_back(document::Heading{std::move(text)});
}

void Report::say(std::string text, Tone tone) {
    if (!text.empty()) {
        document.parts.emplace_back(document::Paragraph{std::move(text), tone});
    }
}

void Report::table(std::string title, Table table, std::size_t most) {
    if (table.rows.empty()) {
        return;
    }
    // The note on what is left out would itself take a line.
    const auto left_out = full || table.rows.size() - 1 <= most ? 0 : table.rows.size() - most;
    table.rows.resize(table.rows.size() - left_out);
    drop_unknown_columns(table);
    if (!title.empty()) {
        heading(std::move(title));
    }
    document.parts.emplace_back(std::move(table));
    if (left_out > 0) {
        say(fmt::format("--full lists {} more.", count(left_out)), Tone::faint);
    }
}

std::string Report::share(double seconds) const {
    return percent(seconds, diagnosis.overview.time.value_or(Times()).total_s());
}

std::string Report::traced(const std::string& title) const {
    return waits && waits->coverage.estimated ? title + ", estimated" : title;
}

bool is_for(Role role, const std::vector<Role>& roles) {
    return std::find(roles.begin(), roles.end(), role) != roles.end();
}

std::string title_of(const Diagnosis& diagnosis, const std::string& machine) {
    const auto& overview = diagnosis.overview;
    auto title = fact(diagnosis.profile.run, "program").value_or("Unknown program");
    if (const auto name = fact(diagnosis.profile.run, "case")) {
        title += " on " + *name;
    }
    title += ": " + machine;
    title += overview.steps ? ", " + counted(*overview.steps, "step") : "";
    title += overview.cells ? ", " + counted(*overview.cells, "cell") : "";
    title += overview.parcels ? ", " + counted(*overview.parcels, "parcel") : "";
    return title;
}

std::vector<std::string> caveats_of(const Profile& profile) {
    std::vector<std::string> caveats;
    if (profile.run.contains("generated")) {
        caveats.emplace_back("This capture was generated from a model, not measured.");
    }
    std::vector<std::string> selected;
    describe(profile.selection.steps, "step", "steps", selected);
    describe(profile.selection.time, "time", "times", selected);
    describe(profile.selection.ranks, "rank", "ranks", selected);
    if (!selected.empty()) {
        caveats.push_back("The figures cover only " + listed(selected) + ".");
    }
    // A log's problems say what it lacks.
    const bool lacks = !profile.complete && !is_from_log(profile);
    if (const auto wanted = selected_ranks(profile.selection, profile.rank_count);
        lacks && !profile.ranks.empty() && profile.ranks.size() < wanted) {
        caveats.push_back(fmt::format(
            "The capture is incomplete; only {} of {} ranks are in the figures and the cost.",
            count(profile.ranks.size()), count(wanted)));
    } else if (lacks) {
        caveats.emplace_back("The capture is incomplete; the figures cover what is intact.");
    }
    for (const auto& problem : profile.problems) {
        caveats.push_back("Note: " + problem);
    }
    if (!profile.complete && profile.run.empty() && !profile.traced_ranks.contains(0)) {
        caveats.emplace_back("Note: the program's name and the case's settings went with rank 0");
    }
    return caveats;
}

std::string origin_of(const Profile& profile) {
    return fmt::format("Started {}; capture {}", utc_time(profile.run_id), profile.path);
}

void add_verdict(Report& report) {
    const auto& findings = report.diagnosis.findings;
    auto tone = findings.verdict.find("nothing worth changing") == std::string::npos ? Tone::warning
                                                                                     : Tone::good;
    for (const auto& finding : findings.found) {
        tone = finding.severity == Severity::high ? Tone::bad : tone;
    }
    report.say(findings.verdict, tone);
}

document::Action action_of(const Diagnosis& diagnosis, const Finding& finding, bool is_tight) {
    document::Action action{finding.severity,
                            finding.title,
                            has_gain(finding) ? "saves no time" : "gain unknown",
                            {},
                            {}};
    if (finding.gain_s > 0) {
        const double whole_s = cost_of(diagnosis).value_or(Cost()).judged_s;
        action.gain = fmt::format("saves about {}, {}", duration(finding.gain_s),
                                  whole_percent(finding.gain_s, whole_s));
    }
    if (!finding.change.text.empty()) {
        action.change = is_tight ? tightened(finding.change) : finding.change;
    }
    return action;
}

void add_expert_caveats(Report& report) {
    constexpr std::size_t most_caveats = 12;
    auto caveats = caveats_of(report.profile);
    if (!report.full && caveats.size() > most_caveats) {
        caveats[most_caveats - 1] =
            fmt::format("--full lists {} more notes.", count(caveats.size() - most_caveats + 1));
        caveats.resize(most_caveats);
    }
    for (auto& caveat : caveats) {
        report.say(std::move(caveat), Tone::warning);
    }
}

bool add_opening(Report& report) {
    std::set<std::string> hosts;
    for (const auto& [number, rank] : report.profile.ranks) {
        if (const auto host = fact(rank.facts, "host")) {
            hosts.insert(*host);
        }
    }
    auto machine = counted(report.profile.rank_count, "rank");
    if (!report.profile.selection.ranks.is_everything() ||
        (!hosts.empty() && report.profile.ranks.size() < report.profile.rank_count)) {
        machine = count(report.profile.ranks.size()) + " of " + machine;
    }
    machine += hosts.empty() ? "" : " on " + counted(hosts.size(), "host");
    report.document.title = title_of(report.diagnosis, machine);
    report.say(origin_of(report.profile), Tone::faint);
    add_expert_caveats(report);
    if (!report.diagnosis.overview.time) {
        report.say("No finished step has been recorded.");
    }
    return report.diagnosis.overview.time.has_value();
}

void add_findings(Report& report, Role role) {
    const auto& findings = report.diagnosis.findings;
    report.heading(findings.found.empty() ? "Findings" : "Findings (gains are estimates)");
    add_verdict(report);
    std::vector<std::string> others;
    for (const auto& finding : findings.found) {
        if (report.full || is_for(role, finding.roles)) {
            report.document.parts.emplace_back(explained(report.diagnosis, finding));
        } else {
            others.push_back(
                fmt::format("{} ({})", finding.id,
                            has_gain(finding) ? duration(finding.gain_s) : "gain unknown"));
        }
    }
    if (!others.empty()) {
        report.say("For other roles, and shown by --full: " + listed(others) + ".");
    }
}

void add_ruled_out(Report& report, Role role, std::size_t most) {
    std::size_t shown = 0;
    for (const auto& remedy : report.diagnosis.findings.ruled_out) {
        if (is_for(role, remedy.roles) && (report.full || shown < most)) {
            if (shown++ == 0) {
                report.heading("What would not help");
            }
            report.say(remedy.reason);
        }
    }
}

void add_trace_note(Report& report) {
    if (!report.is_parallel()) {
        return;
    }
    if (report.waits) {
        report.say(report.waits->coverage.method, Tone::faint);
    } else {
        report.say(report.profile.trace_blocks.empty()
                       ? "The capture has no traces, so MPI time is not split into waiting and "
                         "transfer. Record with \"trace sampled;\" for that."
                       : "None of this time was traced on all ranks, so MPI time is not split "
                         "into waiting and transfer.",
                   Tone::faint);
    }
}

void add_solver_settings(Report& report) {
    Table table{"lll", {"Fields", "Keyword", "Value"}};
    for (const auto& solver : report.profile.solvers) {
        const auto region = fact(solver, "region").value_or("");
        auto fields = fact(solver, "fields").value_or("") + (region.empty() ? "" : " in " + region);
        for (const auto& [keyword, value] : settings_of(solver)) {
            table.rows.push_back({std::exchange(fields, {}), keyword, value});
        }
    }
    report.table("Linear-solver settings at the start", std::move(table));
}

}  // namespace foamscope::analysis::render
