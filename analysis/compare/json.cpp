#include "analysis/compare/render.h"
#include "analysis/render/json_values.h"

namespace foamscope::analysis::compare {
namespace {

using json::Json;
using json::list;
using json::or_null;

Json interval_json(const std::optional<Interval>& interval, double offset = 0) {
    return interval ? Json::array({interval->low + offset, interval->high + offset}) : Json();
}

// Adds `item` to the list for its kind.
void add_item(Json& object, const Quantity& quantity, Json item) {
    const bool is_equation = quantity.kind == Quantity::Kind::equation;
    const auto* key = quantity.kind == Quantity::Kind::phase ? "phases" : "activities";
    object[is_equation ? "equations" : key].push_back(
        json::joined({{is_equation ? "field" : "id", quantity.id}}, std::move(item)));
}

Json with_lists(Json object) {
    for (const auto* key : {"phases", "equations", "activities"}) {
        object[key] = Json::array();
    }
    return object;
}

Json side_json(const Side& side) {
    auto runs = Json::array();
    for (const auto& run : side.runs) {
        runs.push_back({{"capture", run.profile.path},
                        {"steps", or_null(run.overview.steps)},
                        {"wall_s", or_null(run.overview.wall_s)},
                        {"startup_s", or_null(run.overview.startup_s)},
                        {"time_s", side.totals(wall_time)[runs.size()]},
                        {"complete", run.profile.complete}});
    }
    auto object = with_lists({{"label", side.label},
                              {"ranks", side.ranks()},
                              {"cells", or_null(side.runs[0].overview.cells)},
                              {"time_s", side.total(wall_time)},
                              {"runs", runs}});
    for (const auto& [quantity, values] : side.aligned[0]) {
        Json item{{"time_s", side.total(quantity)}};
        if (quantity.kind == Quantity::Kind::equation) {
            item["iterations"] = side.iterations(quantity.id);
        }
        if (quantity != wall_time && quantity.kind != Quantity::Kind::iterations) {
            add_item(object, quantity, std::move(item));
        }
    }
    return object;
}

Json difference_json(const Side& before, const Side& after, const Difference& difference) {
    const Json source = difference.has_repeats ? "runs" : "steps";
    auto object = with_lists({{"side", after.label},
                              {"verdict", name_of(difference.verdict)},
                              {"speedup", 1 / difference.ratio},
                              {"change", difference.ratio - 1},
                              {"interval", interval_json(difference.interval, -1)},
                              {"interval_from", difference.interval ? source : Json()},
                              {"noise", difference.noise}});
    for (const auto& part : difference.parts) {
        Json item{{"before_s", part.before},
                  {"after_s", part.after},
                  {"change_s", part.change()},
                  {"interval_s", interval_json(part.interval)}};
        if (part.quantity.kind == Quantity::Kind::equation) {
            item["iterations_before"] = before.iterations(part.quantity.id);
            item["iterations_after"] = after.iterations(part.quantity.id);
        }
        add_item(object, part.quantity, std::move(item));
    }
    return object;
}

Json scaling_json(const Comparison& comparison) {
    const auto& scaling = *comparison.scaling;
    const auto point_json = [&](const ScalingPoint& point) -> Json {
        Json efficiency{{"scaling", point.efficiency()}};
        for (const auto& metric : pop_metrics) {
            efficiency[metric.key] = or_null(point.*metric.value);
        }
        return {{"side", comparison.sides[point.side].label},
                {"ranks", point.ranks},
                {"speedup", point.speedup},
                {"interval", interval_json(point.speedup_interval)},
                {"ideal_speedup", point.ideal_speedup},
                {"efficiency", efficiency}};
    };
    Json bottleneck;
    if (const auto& worst = scaling.bottleneck) {
        bottleneck = {{"id", worst->quantity.id},
                      {"from_ranks", worst->from_ranks},
                      {"excess_s", worst->excess_s},
                      {"share", worst->share}};
    }
    return {{"kind", name_of(scaling.kind)},
            {"from_cells", scaling.is_from_cells},
            {"points", list(scaling.points, point_json)},
            {"bottleneck", bottleneck}};
}

}  // namespace

std::string json_of(const Comparison& comparison) {
    const auto& sides = comparison.sides;
    auto differences = Json::array();
    for (const auto& difference : comparison.differences) {
        differences.push_back(difference_json(sides[0], sides[differences.size() + 1], difference));
    }
    const auto setting_json = [](const Setting& setting) -> Json {
        return {{"name", setting.name}, {"values", list(setting.values, or_null<std::string>)}};
    };
    const auto& pieces = comparison.pieces;
    const bool is_whole = comparison.basis == Basis::run;
    const double first = comparison.basis == Basis::time ? pieces[0].begin : pieces[0].end;
    const Json object{{"schema", 1},
                      {"compared",
                       {{"basis", name_of(comparison.basis)},
                        {"pieces", pieces.size()},
                        {"from", is_whole ? Json() : Json(first)},
                        {"to", is_whole ? Json() : Json(pieces.back().end)}}},
                      {"sides", list(sides, side_json)},
                      {"setup", list(comparison.settings, setting_json)},
                      {"differences", differences},
                      {"scaling", comparison.scaling ? scaling_json(comparison) : Json()},
                      {"check", comparison.limit ? Json{{"limit", *comparison.limit},
                                                        {"failed", comparison.fails()}}
                                                 : Json()},
                      {"warnings", comparison.warnings}};
    return object.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace foamscope::analysis::compare
