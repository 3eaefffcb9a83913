#include "analysis/live/view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/render/report.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis::live {
namespace {

using document::Document;
using document::Paragraph;
using document::Tone;

constexpr const char* monitor_entry =
    "functions { foamScope { type foamScope; libs (foamScope); } }";

/// How much of the view is shown.
struct Room {
    std::size_t bars = 0;
    std::size_t findings = 0;
    std::size_t explained = 0;  ///< Of those findings.
    std::size_t problems = 0;
};

const char* rank_word(Role role) { return role == Role::engineer ? "core" : "rank"; }

std::string run_title(const Status& status, Role role) {
    if (status.ranks == 0) {
        return "foamscope watch";
    }
    auto title = fact(status.run, "program").value_or("Unknown program");
    if (const auto name = fact(status.run, "case")) {
        title += " on " + *name;
    }
    title += ": " + counted(status.ranks, rank_word(role));
    return status.run.contains("generated") ? title + " (generated, not measured)" : title;
}

Paragraph state_sentence(const Status& status) {
    const auto quiet = duration(std::round(status.quiet_s));
    const bool is_late = status.quiet_s > status.silence_limit_s;
    switch (status.state) {
    case State::waiting:
        return {"Waiting for a run. To record one, add this to system/controlDict:"};
    case State::starting:
        return {is_late ? "No step has been recorded, and nothing at all for " + quiet +
                              ". The first step may be long, or the job gone."
                        : "Starting: no step has been recorded yet.",
                is_late ? Tone::warning : Tone::plain};
    case State::running:
        return {"Running.", Tone::good};
    case State::silent:
        return {"Silent for " + quiet +
                    ": the job was killed, hangs, or is in a far longer step than any before.",
                Tone::bad};
    case State::finished:
        return {"Finished.", Tone::good};
    case State::stopped:
        return {"Stopped: the solver left its loop early, or recording was switched off.",
                Tone::warning};
    case State::aborted:
        return {"Aborted: the program's log says why.", Tone::bad};
    case State::failed:
        break;
    }
    return {"Recording failed; the job may be running still. Its log says why.", Tone::bad};
}

// The latest steps while there may be more, and then the whole run.
const Breakdown& shown_breakdown(const Status& status) {
    return status.recent && !has_ended(status.state) ? status.recent->breakdown : *status.whole;
}

std::string rate_text(const Status& status) {
    const double rate = has_ended(status.state)
                            ? static_cast<double>(*status.overview.steps) / status.whole->wall_s
                            : status.recent->steps_per_s;
    return rate < 1     ? duration(1 / rate) + " a step"
           : rate < 100 ? fmt::format("{:.1f} steps/s", rate)
                        : fmt::format("{:.0f} steps/s", rate);
}

std::string time_text(const Status& status) {
    return fmt::format("{:g}", status.last->time) +
           (status.end_time ? fmt::format(" of {:g}", *status.end_time) : "");
}

std::string split_text(const Times& time, Role role) {
    const bool is_plain = role == Role::engineer;
    return fmt::format("{} computing, {} {}, {} {}", whole_percent(time.compute_s, time.total_s()),
                       whole_percent(time.mpi_s, time.total_s()), is_plain ? "waiting" : "MPI",
                       whole_percent(time.io_s, time.total_s()), is_plain ? "files" : "I/O");
}

std::string slowest_text(const SlowestRank& slowest) {
    return fmt::format("{}{}, {} busier than the mean", slowest.rank,
                       slowest.host ? " on " + *slowest.host : "",
                       whole_percent(slowest.excess, 1));
}

document::Table figures_of(const Status& status, Role role) {
    document::Table table{"ll", {}};
    auto& rows = table.rows;
    if (status.last && status.recent) {
        rows.push_back({"Step", fmt::format("{}, at {}", status.last->index, rate_text(status))});
        rows.push_back({"Time", time_text(status)});
    }
    if (status.remaining_s) {
        rows.push_back(
            {"To finish", "about " + duration(status.remaining_s) + ", less if it converges"});
    }
    rows.push_back({"Recorded", duration(status.whole->wall_s)});
    if (status.state == State::running) {
        rows.back()[1] += fmt::format(", last written {:.0f} s ago", status.quiet_s);
    }
    const auto& breakdown = shown_breakdown(status);
    rows.push_back({"Spent", split_text(breakdown.time, role)});
    if (breakdown.slowest) {
        rows.push_back(
            {fmt::format("Slowest {}", rank_word(role)), slowest_text(*breakdown.slowest)});
    }
    return table;
}

void add_phase_bars(Document& view, const Status& status, std::size_t most) {
    const auto& breakdown = shown_breakdown(status);
    const double total_s = breakdown.time.total_s();
    if (most == 0 || !status.last || total_s <= 0) {
        return;
    }
    std::vector<document::Bar> bars;
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        if (const double share = breakdown.phase_s[phase] / total_s; share >= 0.005) {
            bars.push_back({std::string(phase_title(static_cast<format::ScopeKind>(phase))),
                            whole_percent(share, 1), share});
        }
    }
    std::ranges::stable_sort(bars, std::greater{}, &document::Bar::share);
    bars.resize(std::min(bars.size(), most));
    view.parts.emplace_back(document::Heading{
        fmt::format("Where the {}{} went", &breakdown == &*status.whole ? "" : "last ",
                    duration(breakdown.wall_s))});
    view.parts.emplace_back(document::Bars{std::move(bars)});
}

// Indices of the role's findings. The new ones come first, lest a small screen hide them.
std::vector<std::size_t> findings_for(const Status& status, Role role) {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < status.is_new.size(); ++index) {
        if (render::is_for(role, status.diagnosis->findings.found[index].roles)) {
            indices.push_back(index);
        }
    }
    std::stable_partition(indices.begin(), indices.end(),
                          [&](std::size_t index) { return status.is_new[index]; });
    return indices;
}

const std::string& explanation_of(const Finding& finding, Role role) {
    return role == Role::engineer ? finding.action : finding.evidence;
}

void add_finding_list(Document& view, const Status& status, Role role, const Room& room) {
    if (!status.diagnosis) {
        return;
    }
    const auto& diagnosis = *status.diagnosis;
    const auto indices = findings_for(status, role);
    const auto shown = std::min(indices.size(), room.findings);
    view.parts.emplace_back(document::Heading{fmt::format(
        "Findings after {}{}", duration(diagnosis.overview.wall_s),
        shown < indices.size() ? fmt::format(" ({} of {})", shown, indices.size()) : "")});
    if (indices.empty()) {
        view.parts.emplace_back(Paragraph{diagnosis.findings.verdict});
    }
    for (std::size_t place = 0; place < shown; ++place) {
        const auto& finding = diagnosis.findings.found[indices[place]];
        auto action = render::action_of(diagnosis, finding, true);
        action.title.insert(0, status.is_new[indices[place]] ? "NEW: " : "");
        action.change.reset();
        if (place < room.explained) {
            action.paragraphs.push_back({explanation_of(finding, role)});
        }
        view.parts.emplace_back(std::move(action));
    }
}

Document document_of(const Status& status, Role role, const std::string& notice, const Room& room) {
    Document view{run_title(status, role), {}};
    if (!notice.empty()) {
        view.parts.emplace_back(Paragraph{notice, Tone::warning});
    }
    const auto sentence = state_sentence(status);
    if (sentence.tone == Tone::good) {
        view.title += fmt::format(", {}", name_of(status.state));
    } else {
        view.parts.emplace_back(sentence);
    }
    if (status.state == State::waiting) {
        view.parts.emplace_back(Paragraph{monitor_entry, Tone::good});
    }
    if (status.whole) {
        view.parts.emplace_back(figures_of(status, role));
    }
    for (std::size_t index = 0; index < std::min(status.problems.size(), room.problems); ++index) {
        view.parts.emplace_back(Paragraph{"Note: " + status.problems[index], Tone::warning});
    }
    if (status.whole) {
        add_phase_bars(view, status, room.bars);
        add_finding_list(view, status, role, room);
    }
    return view;
}

std::string progress_text(const Status& status, Role role) {
    std::vector<std::string> parts;
    if (status.last && status.recent) {
        parts.push_back(fmt::format("step {}, time {}, {}", status.last->index, time_text(status),
                                    rate_text(status)));
    }
    parts.push_back(duration(status.whole->wall_s) + " recorded");
    if (status.remaining_s) {
        parts.back() += ", about " + duration(status.remaining_s) + " left";
    }
    const auto& breakdown = shown_breakdown(status);
    parts.push_back(split_text(breakdown.time, role));
    if (breakdown.slowest) {
        parts.push_back(
            fmt::format("slowest {} {}", rank_word(role), slowest_text(*breakdown.slowest)));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string_view name_of(State state) {
    constexpr std::array<std::string_view, 8> names{"waiting",  "starting", "running", "silent",
                                                    "finished", "stopped",  "aborted", "failed"};
    return names.at(static_cast<std::size_t>(state));
}

std::vector<std::string> view_of(const Status& status, Role role, const std::string& notice,
                                 const TerminalStyle& style, std::size_t rows) {
    constexpr std::size_t all = render::Report::all_rows;
    constexpr std::array<Room, 7> rooms{{{all, all, all, all},
                                         {5, all, 2, 3},
                                         {4, 4, 1, 2},
                                         {4, 3, 0, 1},
                                         {3, 2, 0, 1},
                                         {2, 1, 0, 1},
                                         {0, 1, 0, 1}}};
    std::vector<std::string> lines;
    for (const auto& room : rooms) {
        const auto text = render_terminal(document_of(status, role, notice, room), style);
        const auto views = lines_of(text);
        lines.assign(views.begin(), views.end());
        if (lines.size() <= rows) {
            return lines;
        }
    }
    std::erase(lines, "");
    lines.resize(std::min(lines.size(), rows));
    return lines;
}

std::vector<std::string> Log::lines_for(const Status& status) {
    std::vector<std::string> lines;
    const auto say_once = [&](const std::string& key, const std::string& line) {
        if (said_.insert(key).second) {
            lines.push_back(line);
        }
    };
    for (const auto& event : status.events) {
        lines.push_back(event.text);
        *this = Log(role_);
    }
    if (const auto title = run_title(status, role_);
        status.run.contains("program") && std::exchange(title_, title) != title) {
        lines.push_back(title);
    }
    if (status.whole) {
        const auto progress = progress_text(status, role_);
        if (std::exchange(progress_, progress) != progress &&
            !(state_ == State::running && status.state == State::silent)) {
            lines.push_back(progress);
        }
        for (const auto& problem : status.problems) {
            say_once(problem, "Note: " + problem);
        }
    }
    for (const auto index : findings_for(status, role_)) {
        const auto& finding = status.diagnosis->findings.found[index];
        say_once(
            identity_of(finding),
            fmt::format("{} ({}): {} {}", status.is_new[index] ? "New finding" : "Finding",
                        name_of(finding.severity), finding.title, explanation_of(finding, role_)));
    }
    // The figures show that it runs, unless it was last said not to.
    if (const auto before = std::exchange(state_, status.state);
        before != status.state && (status.state != State::running || before > State::running)) {
        lines.push_back(state_sentence(status).text);
        if (status.state == State::waiting) {
            lines.push_back(std::string("    ") + monitor_entry);
        }
    }
    std::ranges::transform(lines, lines.begin(), printable);
    return lines;
}

}  // namespace foamscope::analysis::live
