#include "analysis/live/json_line.h"

#include "analysis/live/view.h"
#include "analysis/render/json_values.h"
#include "analysis/scopes.h"

namespace foamscope::analysis::live {
namespace {

using json::Json;
using json::or_null;

Json breakdown_json(const Breakdown& breakdown) {
    auto phases = Json::object();
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        phases[std::string(phase_id(static_cast<format::ScopeKind>(phase)))] =
            breakdown.phase_s[phase];
    }
    const auto& slowest = breakdown.slowest;
    return {{"wall_s", breakdown.wall_s},
            {"compute_s", breakdown.time.compute_s},
            {"mpi_s", breakdown.time.mpi_s},
            {"io_s", breakdown.time.io_s},
            {"phase_s", phases},
            {"slowest_rank", slowest ? Json{{"rank", slowest->rank},
                                            {"host", or_null(slowest->host)},
                                            {"excess", slowest->excess}}
                                     : Json()}};
}

Json pace_json(const Pace& pace) {
    return json::joined({{"steps", pace.steps},
                         {"steps_per_s", pace.steps_per_s},
                         {"simulated_per_s", or_null(pace.simulated_per_s)}},
                        breakdown_json(pace.breakdown));
}

Json run_json(const Status& status) {
    return {{"program", or_null(fact(status.run, "program"))},
            {"case", or_null(fact(status.run, "case"))},
            {"generated", status.run.contains("generated")},
            {"ranks", status.ranks > 0 ? Json(status.ranks) : Json()},
            {"steps", or_null(status.overview.steps)},
            {"cells", or_null(status.overview.cells)}};
}

Json marked_findings_json(const Status& status) {
    Json findings = json::findings_json(*status.diagnosis)["findings"];
    for (std::size_t index = 0; index < findings.size(); ++index) {
        findings[index]["new"] = static_cast<bool>(status.is_new[index]);
    }
    return findings;
}

}  // namespace

std::string json_line(const Status& status, double now_s) {
    const bool has_run = status.state != State::waiting;
    const auto& diagnosis = status.diagnosis;
    const auto event_json = [](const Event& event) {
        return Json{{"kind", event.kind}, {"text", event.text}};
    };
    const Json line{{"schema", 1},
                    {"unix_time_s", now_s},
                    {"state", name_of(status.state)},
                    {"events", json::list(status.events, event_json)},
                    {"capture", json::text_or_null(status.capture)},
                    {"run", has_run ? run_json(status) : Json()},
                    {"step", status.last ? Json(status.last->index) : Json()},
                    {"simulated_time", status.last ? Json(status.last->time) : Json()},
                    {"end_time", or_null(status.end_time)},
                    {"remaining_s", or_null(status.remaining_s)},
                    {"quiet_s", has_run ? Json(status.quiet_s) : Json()},
                    {"silence_limit_s", status.whole ? Json(status.silence_limit_s) : Json()},
                    {"recent", status.recent ? pace_json(*status.recent) : Json()},
                    {"whole", status.whole ? breakdown_json(*status.whole) : Json()},
                    {"verdict", diagnosis ? Json(diagnosis->findings.verdict) : Json()},
                    {"findings", diagnosis ? marked_findings_json(status) : Json()},
                    {"findings_wall_s", diagnosis ? or_null(diagnosis->overview.wall_s) : Json()},
                    {"problems", status.problems}};
    return line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace foamscope::analysis::live
