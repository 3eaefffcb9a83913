#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/html/charts.h"
#include "analysis/render/words.h"
#include "analysis/scopes.h"

namespace foamscope::analysis::html {
namespace {

using Json = nlohmann::json;

std::string label(std::string_view name) {
    constexpr std::size_t longest = 200;
    return printable(name.substr(0, longest));
}

// Most of a large page is these, so times keep four digits. NaN becomes null.
Json numbers(const std::vector<double>& values) {
    auto list = Json::array();
    for (const auto value : values) {
        if (value >= 0 && value < 1e15 && value == std::floor(value)) {
            list.push_back(static_cast<std::uint64_t>(value));
        } else {
            const auto scale = std::pow(10.0, 3 - std::floor(std::log10(value)));
            list.push_back(std::round(value * scale) / scale);
        }
    }
    return list;
}

Json json_of(const Bins& bins) {
    return {{"first", bins.first}, {"last", bins.last}, {"size", bins.size}};
}

Json json_of(const StepGroup& group) {
    return {{"x", group.x},
            {"count", group.count},
            {"first", group.first_index},
            {"last", group.last_index},
            {"time", group.end_time}};
}

Json json_of(const Series& series) {
    return {{"name", series.name}, {"colour", series.colour}, {"seconds", numbers(series.seconds)}};
}

Json json_of(const Layer& layer) {
    return {{"name", layer.name},
            {"unit", layer.unit},
            {"values", numbers(layer.values)},
            {"rowOffsets", layer.row_offsets},
            {"columnOffsets", layer.column_offsets}};
}

Json json_of(const Frame& frame) {
    return {{"name", label(frame.name)}, {"depth", frame.depth},          {"phase", frame.phase},
            {"begin", frame.begin_s},    {"total", frame.time.total_s()}, {"mpi", frame.time.mpi_s},
            {"io", frame.time.io_s},     {"self", frame.self_s},          {"share", frame.share},
            {"entries", frame.entries}};
}

template <typename Item>
Json list_of(const std::vector<Item>& items) {
    auto list = Json::array();
    for (const auto& item : items) {
        list.push_back(json_of(item));
    }
    return list;
}

Json json_of(const StepAxis& axis) {
    return {{"title", axis.title}, {"ofSteps", axis.of_steps}, {"groups", list_of(axis.groups)}};
}

Json json_of(const StepChart& chart) {
    return {{"axis", json_of(chart.axis)},
            {"parts", list_of(chart.parts)},
            {"phases", list_of(chart.phases)},
            {"longest", numbers(chart.longest_s)},
            {"iterations", numbers(chart.iterations)}};
}

Json json_of(const HeatMap& map) {
    return {{"axis", json_of(map.axis)},
            {"ranks", json_of(map.ranks)},
            {"layers", list_of(map.layers)}};
}

Json json_of(const Matrix& matrix) {
    return {{"senders", json_of(matrix.senders)},
            {"receivers", json_of(matrix.receivers)},
            {"layers", list_of(matrix.layers)}};
}

Json json_of(const FlameGraph& graph) {
    auto phases = Json::array();
    for (std::uint32_t phase = 0; phase < format::phase_count; ++phase) {
        phases.push_back(phase_title(static_cast<format::ScopeKind>(phase)));
    }
    return {{"frames", list_of(graph.frames)}, {"phases", phases}, {"leftOut", graph.left_out}};
}

// A span is [begin in ns, length in ns, state, scope, call, culprit]; the names are in a table.
Json json_of(const Timeline& timeline, const Profile& profile) {
    auto names = Json::array();
    std::map<std::string, std::size_t> indices;
    const auto index_of = [&](const std::string& name) {
        const auto [entry, is_new] = indices.try_emplace(name, names.size());
        if (is_new) {
            names.push_back(label(name));
        }
        return entry->second;
    };
    auto lanes = Json::array();
    for (const auto& [rank, spans] : timeline.ranks) {
        auto list = Json::array();
        for (const auto& span : spans) {
            const auto begin_ns = std::llround(span.begin_s * 1e9);
            list.push_back(
                {begin_ns, std::llround(span.end_s * 1e9) - begin_ns, static_cast<int>(span.state),
                 index_of(scope_label(profile, span.scope)), index_of(span.call), span.culprit});
        }
        lanes.push_back({{"rank", rank}, {"spans", std::move(list)}});
    }
    return {{"length", timeline.length_s}, {"names", names}, {"lanes", std::move(lanes)}};
}

template <typename Chart>
Json if_measured(const std::optional<Chart>& chart) {
    return chart ? json_of(*chart) : Json();
}

}  // namespace

std::string charts_json(const Charts& charts, const Profile& profile) {
    Json all;
    all["steps"] = if_measured(charts.steps);
    all["heatMap"] = if_measured(charts.heat_map);
    all["flameGraph"] = if_measured(charts.flame_graph);
    all["matrix"] = if_measured(charts.matrix);
    all["timeline"] = charts.timeline != nullptr ? json_of(*charts.timeline, profile) : Json();
    std::string text;
    for (const char letter : all.dump()) {
        text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
    }
    return text;
}

}  // namespace foamscope::analysis::html
