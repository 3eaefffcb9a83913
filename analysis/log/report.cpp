#include "analysis/render/report.h"

#include <fmt/core.h>

#include "analysis/findings/numbers.h"
#include "analysis/findings/phrases.h"
#include "analysis/log/gaps.h"
#include "analysis/log/render.h"
#include "analysis/render/roles.h"
#include "analysis/render/words.h"

namespace foamscope::analysis::logs {
namespace {

using render::Report;
using render::Table;
using render::Tone;

std::string with_region(const std::string& field, const std::string& region) {
    return region.empty() ? field : field + " in " + region;
}

std::optional<double> if_timed(double seconds) {
    return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

void add_log_time(Report& report, const Log& log) {
    const auto& overview = report.diagnosis.overview;
    if (!overview.wall_s) {
        report.say("The log's clocks give these steps no time.");
        return;
    }
    report.say(fmt::format(
        "Time: {} for the steps, or {} each{}.", duration(overview.wall_s),
        duration(rules::ratio(*overview.wall_s, log.steps.size())),
        overview.startup_s ? ", after an estimated " + duration(overview.startup_s) + " of start-up"
                           : ""));
    report.say(std::string(clock_note(log)), Tone::faint);
}

void add_course(Report& report, const Log& log, std::size_t parts) {
    Table table{"lrrrrr", {"Steps", "To time", "Wall", "CPU", "On CPU", "Iterations"}};
    const auto steps = log.steps.size();
    parts = std::min(parts, steps);
    for (std::size_t part = 0; part < parts; ++part) {
        const auto first = steps * part / parts;
        const auto mean = mean_step(log, first, steps * (part + 1) / parts - first);
        const bool clocks_differ = log.clock() != WallClock::execution_time;
        table.rows.push_back(
            {fmt::format("{} to {}", log.steps[first].number, mean.index),
             fmt::format("{:g}", mean.time), duration(if_timed(mean.wall_s)),
             clocks_differ ? duration(if_timed(mean.busiest_s)) : render::unknown,
             clocks_differ ? whole_percent(mean.busiest_s, mean.wall_s) : render::unknown,
             count(mean.iterations)});
    }
    report.table("The mean step, over the run", std::move(table));
}

void add_logged_solvers(Report& report, const Log& log, std::size_t most) {
    Table table{
        "llrrrrr",
        {"Field", "Solver", "Solves", "Iterations", "Each", "At limit", "CPU time, estimated"}};
    const double cpu_s = log.sum(&LoggedRun::cpu_s);
    for (const auto& solver : log.solvers) {
        const auto& solves = solver.solves;
        table.rows.push_back({with_region(listed(solver.fields, ", "), solver.region),
                              solver.solver, count(solves.solves), count(solves.iterations),
                              fmt::format("{:.1f}", rules::ratio(solves.iterations, solves.solves)),
                              solver.limit ? count(solves.limit_hits) : render::unknown,
                              solver.cpu_s ? fmt::format("{} ({})", duration(solver.cpu_s),
                                                         whole_percent(*solver.cpu_s, cpu_s))
                                           : render::unknown});
    }
    report.table("Linear solvers", std::move(table), most);
    if (!log.solvers.empty()) {
        report.say(
            log.solvers.front().cpu_s
                ? "A solver's time is estimated from how the steps' time follows its iterations, "
                  "where it clearly does."
                : "Iterations are not time, and here they vary too little to estimate it.",
            Tone::faint);
    }
}

void add_runs(Report& report, const Log& log) {
    Table table{"rlrrrrrl",
                {"Run", "Program", "Ranks", "Steps", "Wall", "Each", "Start-up, estimated", "End"}};
    for (const auto& run : log.runs) {
        table.rows.push_back({count(table.rows.size() + 1), run.program(), count(run.ranks()),
                              count(run.count), duration(if_timed(run.wall_s)),
                              duration(if_timed(rules::ratio(run.wall_s, run.count))),
                              duration(if_timed(run.startup_s.value_or(0))), fate_of(run)});
    }
    if (log.runs.size() > 1) {
        report.table("Runs in this log", std::move(table), 10);
    }
}

void add_header(Report& report, const LoggedRun& run) {
    Table hosts{"lr", {"Host", "Ranks"}};
    for (const auto& [name, ranks] : run.hosts) {
        hosts.rows.push_back({name, count(ranks)});
    }
    report.table("Hosts", std::move(hosts), 8);
    Table table{"ll", {}};
    for (const auto& [title, key] : {std::pair{"Command", "Exec"},
                                     {"OpenFOAM", "Build"},
                                     {"Master's host", "Host"},
                                     {"fileHandler", "I/O"},
                                     {"commsType", "commsType"}}) {
        if (const auto value = fact(run.header, key)) {
            table.rows.push_back({title, *value});
        }
    }
    report.table("Set-up", std::move(table));
}

void add_what_is_missing(Report& report, const Log& log, Role role) {
    constexpr std::array<const char*, 3> unknowns{
        "A log does not say where a step's time goes, whether the cores wait for each other, or "
        "how many are worth using.",
        "A log has no time for an equation, model, function object or write, and does not tell "
        "work from waiting.",
        "A log has the master's clocks alone: no MPI time, load balance, efficiency, binding or "
        "memory."};
    report.heading("What a log cannot tell");
    const char* unknown = unknowns.at(static_cast<std::size_t>(role));
    // The other fork has no such function object, and stops at an entry that it does not know.
    const auto build = fact(log.main_run().header, "Build");
    if (build && build->find("OPENFOAM=") == std::string::npos) {
        report.say(
            fmt::format("{} To measure that, run a few steps with \"foamscope run --\" in "
                        "front of the solver's name.",
                        unknown));
        return;
    }
    report.say(fmt::format("{} To measure that, add this and run a few steps:", unknown));
    report.document.parts.emplace_back(Change{
        "system/controlDict", "functions { foamScope { type foamScope; libs (foamScope); } }"});
}

void write_plainly(Report& report, const LogDiagnosis& found) {
    render::add_plain_advice(report);
    if (found.log.steps.empty()) {
        return;
    }
    add_log_time(report, found.log);
    if (found.cost) {
        report.say(render::cost_sentence(*found.cost));
    }
    add_logged_solvers(report, found.log, 3);
    if (report.full) {
        add_course(report, found.log, 10);
        add_runs(report, found.log);
    }
}

void write_for_experts(Report& report, const Log& log, Role role) {
    const auto& last = log.runs.back();
    const auto date = fact(last.header, "Date");
    report.say(fmt::format("{} {}",
                           date ? fmt::format("Started {} {}, local time; log", *date,
                                              rules::text_of(last.header, "Time"))
                                : "Log",
                           report.profile.path),
               Tone::faint);
    render::add_expert_caveats(report);
    if (log.steps.empty()) {
        report.say("The log has no finished step.");
        return;
    }
    add_log_time(report, log);
    render::add_findings(report, role);
    if (role == Role::developer) {
        add_logged_solvers(report, log, 10);
    }
    add_course(report, log, report.full ? 20 : 5);
    add_runs(report, log);
    if (role == Role::hpc) {
        add_header(report, last);
    }
    render::add_ruled_out(report, role);
}

}  // namespace

std::string_view clock_note(const Log& log) {
    constexpr std::array<std::string_view, 3> notes{
        "Times are the log's ClockTime, which is wall time.",
        "Times are the log's ExecutionTime, the master's CPU time. Its ClockTime, which is wall "
        "time in whole seconds, agrees.",
        "The total is the log's ClockTime, which is wall time in whole seconds. Steps share it in "
        "proportion to their ExecutionTime, the master's CPU time."};
    return notes.at(static_cast<std::size_t>(log.clock()));
}

document::Document report_for(Role role, const LogDiagnosis& found, bool full) {
    Report report(found.diagnosis, full);
    const auto ranks = found.log.runs.back().ranks();
    report.document.title = render::title_of(
        found.diagnosis,
        "a log" +
            (ranks ? " of " + counted(*ranks, role == Role::engineer ? "core" : "rank") : ""));
    if (role == Role::engineer) {
        write_plainly(report, found);
    } else {
        write_for_experts(report, found.log, role);
    }
    add_what_is_missing(report, found.log, role);
    return std::move(report.document);
}

void add_steps(document::Document& document, const LogDiagnosis& found) {
    Table table{"rrrrr", {"Step", "Time", "Wall", "CPU", "Iterations"}};
    for (const auto& step : found.log.steps) {
        const auto cell = [&](float seconds) {
            return step.is_timed() ? duration(seconds) : render::unknown;
        };
        table.rows.push_back({std::to_string(step.number), fmt::format("{:.8g}", step.time),
                              cell(step.wall_s), cell(step.cpu_s), count(step.iterations)});
    }
    Report report(found.diagnosis, true);
    report.document = std::move(document);
    report.table("By step (the first of a run is estimated)", std::move(table));
    document = std::move(report.document);
}

}  // namespace foamscope::analysis::logs
