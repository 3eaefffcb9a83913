// A capture's JSON, with null for what a log does not hold, and the key `log`.
#include "analysis/log/gaps.h"
#include "analysis/log/render.h"
#include "analysis/render/json_values.h"

namespace foamscope::analysis::logs {
namespace {

using json::Json;

// The times are kept as floats, whose last digits mean nothing.
Json seconds_json(double seconds) {
    return std::isnan(seconds) ? Json() : Json(std::round(seconds * 1e6) / 1e6);
}

Json total_json(double seconds) { return seconds > 0 ? seconds_json(seconds) : Json(); }

void blank_unmeasured(Json& part) {
    if (part.is_object()) {
        for (auto& [key, value] : part.get_ref<Json::object_t&>()) {
            if (key == "compute_s" || key == "mpi_s" || key == "io_s" || key == "time_s" ||
                key == "written_bytes" || (key == "limit_hits" && value == 0)) {
                value = nullptr;
            } else if (key.ends_with("_s") && value.is_number()) {
                value = seconds_json(value.get<double>());
            }
        }
    }
    if (part.is_structured()) {
        for (auto& item : part) {
            blank_unmeasured(item);
        }
    }
}

Json logged_run_json(const Log& log, const LoggedRun& run) {
    const auto date = fact(run.header, "Date");
    const auto time_at = [&](std::size_t index) {
        return run.count > 0 ? Json(log.steps[index].time) : Json();
    };
    return {{"program", json::text_or_null(run.program())},
            {"ranks", json::or_null(run.ranks())},
            {"hosts", run.hosts.empty() ? Json() : json::object_of(run.hosts)},
            {"started", date ? Json(*date + " " + fact(run.header, "Time").value_or("")) : Json()},
            {"steps", run.count},
            {"first_time", time_at(run.first)},
            {"last_time", time_at(run.first + run.count - 1)},
            {"wall_s", total_json(run.wall_s)},
            {"cpu_s", total_json(run.cpu_s)},
            {"startup_s", total_json(run.startup_s.value_or(0))},
            {"end", fate_of(run)}};
}

Json logged_solver_json(const LoggedSolver& solver) {
    return {{"region", json::text_or_null(solver.region)},
            {"fields", solver.fields},
            {"solver", solver.solver},
            {"limit", json::or_null(solver.limit)},
            {"estimated_cpu_s", total_json(solver.cpu_s.value_or(0))}};
}

Json log_json(const Log& log) {
    constexpr std::array clocks{"clock_time", "execution_time", "scaled"};
    return {
        {"clock", clocks.at(static_cast<std::size_t>(log.clock()))},
        {"clock_note", clock_note(log)},
        {"cpu_s", total_json(log.sum(&LoggedRun::cpu_s))},
        {"runs", json::list(log.runs, [&](const auto& run) { return logged_run_json(log, run); })},
        {"solvers", json::list(log.solvers, logged_solver_json)}};
}

}  // namespace

std::string render_json(const LogDiagnosis& found) {
    auto report = json::report_json(found.diagnosis);
    for (const char* key : {"run", "equations", "ranks", "steps"}) {
        if (report.contains(key)) {
            blank_unmeasured(report[key]);
        }
    }
    report["run"]["ranks"] = json::or_null(found.log.runs.back().ranks());
    report["run"]["started"] = nullptr;  // The log's is local time, of no known zone.
    report["counters"]["hardware"] = nullptr;
    report["transport"] = nullptr;
    if (!found.diagnosis.overview.wall_s) {
        report["ranks"][0]["wall_s"] = report["ranks"][0]["cpu_s"] = nullptr;
    }
    report["core_hours"] = found.cost ? json::cost_json(*found.cost) : Json();
    if (found.cost) {
        report["core_hours"]["mpi"] = nullptr;
    }
    report["log"] = log_json(found.log);
    return json::text_of(report);
}

}  // namespace foamscope::analysis::logs
