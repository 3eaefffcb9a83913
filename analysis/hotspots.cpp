#include "analysis/hotspots.h"

#include <algorithm>
#include <array>
#include <utility>

#include "format/samples.h"

namespace foamscope::analysis {
namespace {

constexpr std::uint64_t map_node_bytes = 128;

std::string title_of(std::string_view id) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 18> titles{{
        {"assembly", "Matrix assembly"},
        {"boundary_conditions", "Boundary conditions"},
        {"chemistry", "Chemistry and combustion"},
        {"explicit_operators", "Gradients and interpolation"},
        {"fields", "Field algebra and other OpenFOAM code"},
        {"files", "Reading and writing"},
        {"function_objects", "Function objects"},
        {"linear_solvers", "Linear solvers"},
        {"mesh_motion", "Mesh motion and refinement"},
        {"monitor", "foamscope itself"},
        {"mpi", "MPI"},
        {"multiphase", "Multiphase models"},
        {"particles", "Particles"},
        {"program", "The program's own code"},
        {"radiation", "Radiation"},
        {"thermophysics", "Thermophysics and transport"},
        {"turbulence", "Turbulence"},
        {"unknown", "Code of unknown origin"},
    }};
    if (id.starts_with(format::user_component)) {
        return "Library " + std::string(id.substr(format::user_component.size()));
    }
    const auto* known = std::find_if(titles.begin(), titles.end(),
                                     [id](const auto& title) { return title.first == id; });
    return std::string(known == titles.end() ? id : known->second);
}

// Turns the sums over ranks in `rows` into means and shares.
template <typename Row>
std::vector<Row> ranked(std::vector<Row> rows, std::size_t ranks) {
    double total_s = 0;
    for (const auto& row : rows) {
        total_s += row.time_s;
    }
    if (total_s <= 0 || ranks == 0) {
        return {};
    }
    for (auto& row : rows) {
        row.share = row.time_s / total_s;
        row.time_s /= static_cast<double>(ranks);
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const Row& a, const Row& b) { return a.time_s > b.time_s; });
    return rows;
}

}  // namespace

std::uint64_t add_samples(Hotspots& hotspots, std::uint32_t rank, std::string_view content,
                          const std::function<bool(std::uint64_t)>& wanted) {
    const auto block = format::decode_samples(content);
    std::vector<std::uint64_t> weights(block.sites.size());
    for (const auto& sample : block.samples) {
        if (wanted(sample.record) && sample.weight > 0 && block.unit_ns > 0) {
            weights[sample.site] += sample.weight;
            ++hotspots.samples;
        }
    }

    std::uint64_t growth = 0;
    const auto entry =
        [&growth]<typename Map>(Map & map, const auto& key, std::size_t key_bytes) -> auto& {
        auto place = map.find(key);
        if (place == map.end()) {
            growth += map_node_bytes + key_bytes;
            place = map.try_emplace(typename Map::key_type(key)).first;
        }
        return place->second;
    };
    std::vector<double> components_s(block.names.size());
    for (std::size_t index = 0; index < weights.size(); ++index) {
        if (weights[index] == 0) {
            continue;
        }
        const double time_s = static_cast<double>(weights[index]) * block.unit_ns * 1e-9;
        const std::string_view library = block.names[block.sites[index].library];
        const std::string_view function = block.names[block.sites[index].function];
        entry(hotspots.function_s,
              std::tuple(std::hash<std::string_view>()(function), library, function),
              library.size() + function.size()) += time_s;
        components_s[block.sites[index].component] += time_s;
    }
    for (std::size_t index = 0; index < components_s.size(); ++index) {
        if (const auto& name = block.names[index]; components_s[index] > 0) {
            entry(entry(hotspots.component_s, rank, 0), name, name.size()) += components_s[index];
        }
    }
    return growth;
}

std::vector<ComponentRow> components_of(const Hotspots& hotspots) {
    std::map<std::string_view, double> sums_s;
    for (const auto& [rank, components] : hotspots.component_s) {
        for (const auto& [id, time_s] : components) {
            sums_s[id] += time_s;
        }
    }
    std::vector<ComponentRow> rows;
    rows.reserve(sums_s.size());
    for (const auto& [id, time_s] : sums_s) {
        rows.push_back({std::string(id), title_of(id), time_s});
    }
    return ranked(std::move(rows), hotspots.component_s.size());
}

std::vector<FunctionRow> functions_of(const Hotspots& hotspots, std::size_t most) {
    std::vector<FunctionRow> rows;
    rows.reserve(hotspots.function_s.size());
    for (const auto& [names, time_s] : hotspots.function_s) {
        rows.push_back({std::get<1>(names), std::get<2>(names), time_s});
    }
    // Equal times are then listed alike on every machine.
    std::ranges::sort(rows, {},
                      [](const FunctionRow& row) { return std::tie(row.library, row.function); });
    rows = ranked(std::move(rows), hotspots.component_s.size());
    rows.resize(std::min(rows.size(), most));
    return rows;
}

}  // namespace foamscope::analysis
