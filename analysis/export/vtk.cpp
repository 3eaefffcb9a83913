#include "analysis/export/vtk.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "analysis/diagnosis.h"
#include "analysis/export/vtk_xml.h"
#include "show_script.h"

namespace foamscope::analysis {
namespace {

namespace fs = std::filesystem;
using view::Span;
using view::Table;

constexpr std::array always{"ranks.pvd",  "links.vtp",     "ranks.vtt",    "steps.vtt",
                            "scopes.vtt", "equations.vtt", "findings.vtt", "show.py"};
constexpr const char* boxes_file = "subdomains.pvd";
constexpr const char* frames_folder = "frames";

using Indices = std::vector<std::size_t>;

template <typename T>
std::vector<T> picked(const std::vector<T>& values, const Indices& indices) {
    std::vector<T> kept;
    kept.reserve(indices.size());
    for (const auto index : indices) {
        kept.push_back(values[index]);
    }
    return kept;
}

Table rows_at(Table table, const Indices& rows) {
    for (auto& column : table) {
        std::visit([&](auto& values) { values = picked(values, rows); }, column.values);
    }
    return table;
}

const view::Integers& integers_of(const Table& table, std::string_view name) {
    return std::get<view::Integers>(std::ranges::find(table, name, &view::Column::name)->values);
}

// The figures up to the step, and then the step's own times.
Table figures_at(const view::Run& run, std::size_t step) {
    auto table = run.ranks({Span::cumulative, step});
    std::erase_if(table, [](const auto& column) { return column.name == "host_name"; });
    for (auto& [name, values] : run.ranks({Span::step, step})) {
        if (name.ends_with("_s") && !run.times().empty()) {
            table.push_back({"step_" + name, std::move(values)});
        }
    }
    return table;
}

struct Boxes {
    std::vector<view::Box> bounds;
    Indices ranks;
    view::Texts regions;
    view::Integers cells;
};

Boxes boxes_of(const view::Run& run, const Indices& ranks) {
    Boxes boxes;
    for (const auto& [region, subdomains] : run.regions()) {
        for (const auto rank : ranks) {
            if (const auto& part = subdomains[rank]; part && part->cells > 0) {
                boxes.bounds.push_back(part->bounds);
                boxes.ranks.push_back(rank);
                boxes.regions.push_back(region);
                boxes.cells.push_back(static_cast<std::int64_t>(part->cells));
            }
        }
    }
    return boxes;
}

void write_frames(const view::Run& run, const Indices& ranks, const fs::path& directory,
                  const Progress& progress) {
    std::error_code error;
    if (fs::create_directory(directory / frames_folder, error); error) {
        cannot_write(directory / frames_folder, error.value());
    }
    const auto times = run.times().empty() ? std::vector{0.0} : run.times();
    const auto centres = picked(run.graph().centres, ranks);
    const auto boxes = boxes_of(run, ranks);
    // Each region has boxes of its own, so a case with many must leave out times.
    const auto stride = 1 + boxes.ranks.size() * times.size() / (2 * vtk_limits.rank_steps);
    const auto notes = run.notes({Span::step, 0});
    std::vector<vtk::Frame> of_ranks;
    std::vector<vtk::Frame> of_boxes;
    for (std::size_t step = 0; step < times.size(); ++step) {
        const auto figures = figures_at(run, step);
        of_ranks.push_back({times[step], fmt::format("{}/ranks_{:04}.vtp", frames_folder, step)});
        vtk::write_points(directory / of_ranks.back().file, centres, rows_at(figures, ranks),
                          notes);
        if (!boxes.ranks.empty() && (times.size() - 1 - step) % stride == 0) {
            auto data = rows_at(figures, boxes.ranks);
            data.push_back({"region", boxes.regions});
            data.push_back({"region_cells", boxes.cells});
            of_boxes.push_back(
                {times[step], fmt::format("{}/subdomains_{:04}.vtu", frames_folder, step)});
            vtk::write_boxes(directory / of_boxes.back().file, boxes.bounds, data, notes);
        }
        if (progress) {
            progress("Writing VTK files",
                     static_cast<double>(step + 1) / static_cast<double>(times.size()));
        }
    }
    vtk::write_collection(directory / "ranks.pvd", of_ranks);
    if (!of_boxes.empty()) {
        vtk::write_collection(directory / boxes_file, of_boxes);
    }
}

// The selected ranks are consecutive.
void write_links(const view::Run& run, const Indices& ranks, const fs::path& file) {
    const auto& [centres, is_on_the_mesh, links] = run.graph();
    const auto& lower = integers_of(links, "rank_a");
    const auto& higher = integers_of(links, "rank_b");
    const auto first = static_cast<std::int64_t>(ranks.empty() ? 0 : ranks.front());
    Indices rows;
    std::vector<std::int32_t> ends;
    for (std::size_t row = 0; row < lower.size(); ++row) {
        if (lower[row] >= first && higher[row] - first < std::ssize(ranks)) {
            rows.push_back(row);
            ends.push_back(static_cast<std::int32_t>(lower[row] - first));
            ends.push_back(static_cast<std::int32_t>(higher[row] - first));
        }
    }
    vtk::write_lines(file, picked(centres, ranks), ends, rows_at(links, rows), run.notes({}));
}

}  // namespace

void reserve_vtk(const fs::path& directory, NewFiles& files) {
    for (const char* name : always) {
        files.create(directory / name);
    }
    files.claim(directory / boxes_file);
    files.claim(directory / frames_folder);
}

void write_vtk(const view::Run& run, const fs::path& directory, const Progress& progress) {
    Indices ranks;
    for (std::uint32_t rank = 0; rank < run.rank_count(); ++rank) {
        if (run.diagnosis().profile.selection.ranks.contains(rank)) {
            ranks.push_back(rank);
        }
    }
    write_frames(run, ranks, directory, progress);
    write_links(run, ranks, directory / "links.vtp");
    const auto notes = run.notes({});
    vtk::write_table(directory / "ranks.vtt", rows_at(run.ranks({}), ranks), notes);
    vtk::write_table(directory / "steps.vtt", run.steps(), run.notes({Span::step, 0}));
    vtk::write_table(directory / "scopes.vtt", run.scopes({}), notes);
    vtk::write_table(directory / "equations.vtt", run.equations({}), notes);
    vtk::write_table(directory / "findings.vtt", run.findings(), notes);
    fill_file(directory / "show.py", [](std::ostream& out) { out << show_script; });
}

}  // namespace foamscope::analysis
