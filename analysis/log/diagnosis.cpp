#include "analysis/log/diagnosis.h"

#include <functional>
#include <span>

#include "analysis/findings/rules.h"
#include "analysis/log/rules.h"

namespace foamscope::analysis::logs {
namespace {

format::Entries run_facts(const LoggedRun& run) {
    format::Entries facts{{"monitor", "log"}, {"program", run.program()}};
    const auto path = rules::text_of(run.header, "Case");
    facts["case"] = path.substr(path.find_last_of("/\\") + 1);
    // "_45e7c4a0-20241224 OPENFOAM=2412 version=v2412", or openfoam.org's "12-6aa359dae696".
    const auto build = rules::text_of(run.header, "Build");
    const auto api = build.find("OPENFOAM=");
    const auto version =
        api == std::string::npos ? build : 'v' + build.substr(build.find('=', api) + 1);
    facts["openfoam"] = version.substr(0, version.find_first_of(" -"));
    facts["openfoam_build"] = build;
    std::erase_if(facts, [](const auto& entry) { return entry.second.empty(); });
    return facts;
}

// The rule for trends needs no more than some thousand points.
std::vector<StepSums> series_of(const Log& log) {
    constexpr std::size_t most = 20'000;
    const auto& run = log.main_run();
    const auto size = run.count / most + 1;
    std::vector<StepSums> series;
    for (std::size_t at = 0; at + size <= run.count; at += size) {
        series.push_back(mean_step(log, run.first + at, size));
    }
    return series;
}

// Steps near the tick of ExecutionTime are judged in groups, or the tick would decide the medians.
void smooth_short_steps(std::vector<StepSums>& series) {
    constexpr double long_enough_s = 0.1;
    const auto mean_s = rules::spread_of(series, std::mem_fn(&StepSums::wall_s)).mean();
    const auto size = static_cast<std::size_t>(
        std::min(rules::ratio(long_enough_s, mean_s), rules::ratio(series.size(), 8)));
    for (std::size_t first = 0; size > 1 && first < series.size(); first += size) {
        const auto group = std::span(series).subspan(first, std::min(size, series.size() - first));
        const double wall_s = rules::spread_of(group, std::mem_fn(&StepSums::wall_s)).mean();
        for (auto& step : group) {
            step.wall_s = wall_s;
        }
    }
}

Profile profile_of(const Log& log) {
    const auto& last = log.runs.back();
    Profile profile;
    profile.rank_count = last.ranks().value_or(0);
    profile.capture_bytes = log.bytes;
    profile.run = run_facts(last);
    for (const auto& [name, ranks] : last.hosts) {
        profile.hosts[name];
    }
    auto& master = profile.ranks[0];
    if (const auto host = fact(last.header, "Host")) {
        profile.hosts[master.facts["host"] = *host];
    }
    master.usage.wall_s = log.sum(&LoggedRun::wall_s);
    master.usage.cpu_s = log.sum(&LoggedRun::cpu_s);
    master.steps = log.steps.size();
    master.equations = log.equations;
    if (const auto handler = fact(last.header, "I/O")) {
        profile.sections.insert({"control", {{"fileHandler", *handler}}});
    }
    profile.series = series_of(log);
    smooth_short_steps(profile.series);
    profile.problems = log.problems;
    profile.complete = log.complete;
    return profile;
}

std::map<std::uint64_t, Step> steps_of(Log& log) {
    std::map<std::uint64_t, Step> steps;
    for (std::size_t index = 0; index < log.steps.size(); ++index) {
        const auto& step = log.steps[index];
        Usage usage;
        usage.wall_s = step.wall_s;
        usage.cpu_s = step.cpu_s;
        steps[index] = {
            step.number, step.time, {{0, usage}}, std::move((*log.step_equations)[index])};
    }
    return steps;
}

Overview overview_of(const Log& log, const Selection& selection) {
    Overview overview;
    overview.steps = log.steps.size();
    overview.cells = log.cells;
    overview.parcels = log.parcels;
    // 0 would only say that the steps were too short for the clocks.
    if (const double wall_s = log.sum(&LoggedRun::wall_s); wall_s > 0) {
        overview.wall_s = wall_s;
    }
    for (const auto& run : log.runs) {
        if (run.startup_s > 0 && selection.has_all_steps()) {
            overview.startup_s = overview.startup_s.value_or(0) + *run.startup_s;
        }
    }
    return overview;
}

std::vector<rules::SolverUse> uses_of(const Log& log) {
    const double stretch = rules::ratio(log.sum(&LoggedRun::wall_s), log.sum(&LoggedRun::cpu_s));
    std::vector<rules::SolverUse> uses;
    uses.reserve(log.solvers.size());
    for (const auto& solver : log.solvers) {
        uses.push_back(
            {solver.region,
             solver.solver,
             solver.fields,
             {},
             solver.solves,
             solver.cpu_s.value_or(0) * stretch,
             rules::SolverUse::Logged{solver.entry, solver.cpu_s.has_value(), solver.limit,
                                      solver.decades, solver.passes_round_off}});
    }
    return uses;
}

Findings findings_in(const Log& log, const Diagnosis& diagnosis) {
    if (log.steps.empty()) {
        return find_all(diagnosis);
    }
    rules::Review review(diagnosis);
    review.solvers = uses_of(log);
    off_cpu(review, log, periodic_writes(review, log));
    rules::max_iterations_hit(review);
    rules::linear_solver_cost(review);
    rules::slowdown_over_time(review);
    rules::startup_cost(review);
    return rules::conclude(review);
}

std::optional<Cost> cost_in(const Log& log, const Diagnosis& diagnosis) {
    auto cost = cost_of(diagnosis);
    if (!cost) {
        return cost;
    }
    cost->cores = diagnosis.profile.rank_count;
    cost->used_h = 0;
    for (const auto& run : log.runs) {
        if (!run.ranks()) {
            return std::nullopt;
        }
        const double startup_s = diagnosis.overview.startup_s ? run.startup_s.value_or(0) : 0;
        cost->used_h += *run.ranks() * (run.wall_s + startup_s) / 3600;
    }
    cost->avoidable_h = cost->used_h * std::min(diagnosis.findings.gain_s / cost->run_s, 1.0);
    return cost;
}

}  // namespace

StepSums mean_step(const Log& log, std::size_t first, std::size_t count) {
    StepSums mean;
    double iterations = 0;
    for (auto index = first; index < first + count; ++index) {
        const auto& step = log.steps[index];
        iterations += step.iterations;
        mean.wall_s += step.is_timed() ? rules::ratio(step.wall_s, count) : 0;
        mean.busiest_s += step.is_timed() ? rules::ratio(step.cpu_s, count) : 0;
    }
    const auto& last = log.steps[first + count - 1];
    mean.index = last.number;
    mean.time = last.time;
    mean.iterations = static_cast<std::uint64_t>(std::round(rules::ratio(iterations, count)));
    mean.cells = static_cast<std::uint64_t>(last.cells);
    mean.parcels = static_cast<std::uint64_t>(last.parcels);
    return mean;
}

LogDiagnosis diagnose_log(Log log, std::string path, const Selection& selection) {
    Diagnosis diagnosis;
    auto& profile = diagnosis.profile = profile_of(log);
    profile.path = std::move(path);
    profile.selection = selection;
    if (log.step_equations) {
        profile.steps = steps_of(log);
    }
    diagnosis.overview = overview_of(log, selection);
    profile.ranks[0].startup_s = diagnosis.overview.startup_s;
    diagnosis.findings = findings_in(log, diagnosis);
    const auto cost = cost_in(log, diagnosis);
    return {std::move(log), std::move(diagnosis), cost};
}

}  // namespace foamscope::analysis::logs
