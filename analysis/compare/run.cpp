#include "analysis/compare/run.h"

#include <algorithm>
#include <cmath>

#include "analysis/findings/phrases.h"
#include "analysis/findings/placement.h"
#include "analysis/load.h"
#include "analysis/scopes.h"
#include "format/location.h"

namespace foamscope::analysis::compare {
namespace {

using Kind = Quantity::Kind;

// Sums over ranks, by record number. A profile has them for each step only with all its ranks.
using EquationSums = std::map<Quantity, std::map<std::uint64_t, double>>;

void add_equations(EquationSums& sums, const AddedSteps& added) {
    const auto& records = added.view.records();
    const auto add = [&](format::Metric metric, Kind kind, double unit) {
        for (const auto& column : added.view.columns(metric)) {
            auto& steps = sums[{kind, records.tables.equations[column.key.subject].field}];
            auto next = steps.end();
            added.rows.for_each([&](std::uint32_t row) {
                next = steps.try_emplace(next, records.first + row);
                (next++)->second += static_cast<double>(column.values[row]) * unit;
            });
        }
    };
    add(format::Metric::equation_ns, Kind::equation, seconds(1));
    add(format::Metric::equation_iterations, Kind::iterations, 1);
}

void append_times(Series& series, const Times& time) {
    series[wall_time].push_back(time.total_s());
    series[{Kind::activity, "compute"}].push_back(time.compute_s);
    series[mpi_time].push_back(time.mpi_s);
    series[{Kind::activity, "io"}].push_back(time.io_s);
}

std::optional<double> start_time_of(const Profile& profile) {
    const double time = rules::real_of(profile.run, "start_time", NAN);
    const bool is_known = !std::isnan(time) && !profile.run.contains("joined_after_step");
    return is_known ? std::optional(time) : std::nullopt;
}

void add_steps(Run& run, const EquationSums& equations) {
    std::uint64_t last_record = 0;
    auto last_time = start_time_of(run.profile);
    for (const auto& step : run.profile.series) {
        if (step.ranks < run.profile.ranks.size()) {
            continue;
        }
        const bool follows = last_time && step.record == last_record + 1;
        run.steps.push_back({step.index, follows ? *last_time : step.time, step.time});
        last_record = step.record;
        last_time = step.time;
        append_times(run.by_step, step.mean);
        for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
            run.by_step[{Kind::phase, std::string(phase_id(format::ScopeKind{phase}))}].push_back(
                step.phase_s[phase]);
        }
        for (const auto& [quantity, sums] : equations) {
            const auto sum = sums.find(step.record);
            run.by_step[quantity].push_back(sum == sums.end() ? 0 : sum->second / step.ranks);
        }
    }
}

void add_whole(Run& run) {
    append_times(run.whole, *run.overview.time);
    for (const auto& phase : phases_of(run.profile)) {
        run.whole[{Kind::phase, std::string(phase.id)}] = {phase.time.total_s()};
    }
    for (const auto& row : equations_of(run.profile)) {
        run.whole[{Kind::equation, row.field}] = {row.solves.time_s};
        run.whole[{Kind::iterations, row.field}] = {static_cast<double>(row.solves.iterations)};
    }
}

}  // namespace

std::string title_of(const Quantity& quantity) {
    if (quantity.kind == Kind::activity) {
        return quantity == mpi_time ? "MPI" : quantity.id == "io" ? "File I/O" : "Computing";
    }
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        if (quantity.kind == Kind::phase && quantity.id == phase_id(format::ScopeKind{phase})) {
            return std::string(phase_title(format::ScopeKind{phase}));
        }
    }
    return quantity.id;
}

Run load_run(const std::string& path, const Selection& selection, const Progress& progress) {
    EquationSums equations;
    Run run;
    run.name = path;
    run.profile = load_profile(
        path, {.selection = selection, .progress = progress, .on_steps = [&](const auto& added) {
                   add_equations(equations, added);
               }});
    run.overview = overview_of(run.profile);
    if (run.overview.steps.value_or(0) > 0) {
        add_steps(run, equations);
    }
    if (!run.overview.time || run.overview.time->total_s() <= 0 ||
        (run.overview.steps && run.steps.empty())) {
        throw format::CaptureError(run.profile.path,
                                   "no step was recorded on all ranks, so there is nothing to "
                                   "compare");
    }
    add_whole(run);
    return run;
}

double lost_share_of(const Run& run) {
    double share = 0;
    for (const auto& [number, rank] : run.profile.ranks) {
        share = std::max(share, rules::preempted_time(rank.usage) / rank.usage.wall_s);
    }
    return std::min(share, 0.99);
}

}  // namespace foamscope::analysis::compare
