#include "analysis/predict/forecast.h"
#include "analysis/render/json_values.h"

namespace foamscope::analysis::predict {
namespace {

using json::Json;

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(value); }

Json sample_json(const Sample& sample) {
    return {{"path", sample.path},
            {"ranks", sample.shape.ranks},
            {"hosts", sample.shape.hosts()},
            {"cells", whole(sample.shape.cells)},
            {"steps", whole(sample.shape.steps)},
            {"wall_s", sample.wall_s},
            {"shared_cores", sample.shared_cores}};
}

Json row_json(const Row& row) {
    return {{"ranks", row.shape.ranks},
            {"hosts", row.shape.hosts()},
            {"cells_per_rank", row.shape.cells / row.shape.ranks},
            {"time_s", row.time_s()},
            {"time_low_s", row.low_s},
            {"time_high_s", row.high_s},
            {"compute_s", row.estimate.compute_s},
            {"waiting_s", row.estimate.waiting_s},
            {"transfer_s", row.estimate.transfer_s},
            {"speedup", row.speedup},
            {"efficiency", row.efficiency},
            {"efficiency_low", row.efficiency / row.efficiency_factor},
            {"efficiency_high", row.efficiency * row.efficiency_factor},
            {"core_hours", row.core_hours(row.time_s())},
            {"core_hours_low", row.core_hours(row.low_s)},
            {"core_hours_high", row.core_hours(row.high_s)},
            {"extrapolated", row.extrapolated}};
}

}  // namespace

std::string render_json(const Forecast& forecast) {
    const auto& question = forecast.question;
    const auto& on_one_host = forecast.recommended_on_one_host;
    const Json all{{"schema", 1},
                   {"captures", json::list(forecast.samples, sample_json)},
                   {"cells", whole(forecast.rows.front().shape.cells)},
                   {"steps", whole(forecast.rows.front().shape.steps)},
                   {"ranks_per_host", json::or_null(question.ranks_per_host)},
                   {"baseline_ranks", forecast.baseline_ranks},
                   {"min_efficiency", question.least_efficiency},
                   {"recommended_ranks", forecast.rows[forecast.recommended].shape.ranks},
                   {"recommended_ranks_on_one_host",
                    on_one_host ? Json(forecast.rows[*on_one_host].shape.ranks) : Json()},
                   {"predictions", json::list(forecast.rows, row_json)},
                   {"notes", forecast.notes}};
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace foamscope::analysis::predict
