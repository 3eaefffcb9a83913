#include "viz/mesh/painter.h"

#include <vtkDataSet.h>
#include <vtkOpenFOAMReader.h>

#include <algorithm>

#include "viz/common/capture.h"
#include "viz/mesh/error.h"

namespace foamscope::mesh {

namespace view = analysis::view;

void Painter::open(vtkAlgorithm& filter, const std::string& capture) {
    auto& reader = reader_of(filter);
    if (!processes_.any(capture != capture_ || reader.GetMTime() != reader_stamp_)) {
        return;
    }
    forget();
    times_.clear();
    survey_.reset();
    paints_.clear();
    processes_.on_root([&] {
        const auto before = std::move(run_);  // Held, so that it is not read again if unchanged.
        const auto named = capture.empty() ? case_of(reader).string() : capture;
        run_ = viz::open_run(named, filter);
        warning_.update(named, *run_);
        recorded_ = recorded_of(*run_);
        times_ = run_->times();
    });
    std::vector<double> numbers{static_cast<double>(recorded_.ranks), recorded_.start_time};
    processes_.share(numbers);
    processes_.share(recorded_.path);
    processes_.share(times_);
    recorded_.ranks = static_cast<std::uint32_t>(numbers[0]);
    recorded_.start_time = numbers[1];
    capture_ = capture;
    reader_stamp_ = reader.GetMTime();
}

view::Table Painter::paint(vtkAlgorithm& filter, int span, vtkInformation& request,
                           const std::vector<vtkDataSet*>& leaves) {
    auto& reader = reader_of(filter);
    if (!survey_ || !survey_->holds(reader)) {
        survey_.reset();
        paints_.clear();
        survey_ = std::make_unique<Survey>(reader, run_.get(), recorded_);
    }
    survey_->follow_clouds(reader);

    view::Table columns;
    view::Table fields;
    processes_.on_root([&] {
        const auto moment = viz::moment_of(*run_, span, request);
        columns = run_->ranks(moment);
        std::erase_if(columns, [](const view::Column& column) {
            return std::holds_alternative<view::Texts>(column.values);
        });
        auto notes = run_->notes(moment);
        std::ranges::copy(survey_->notes(reader), std::back_inserter(notes));
        fields = {{"host_names", run_->hosts()}, {"notes", std::move(notes)}};
    });
    share(columns);
    share(fields);
    processes_.together([&] { paint_leaves(reader, columns, leaves); });
    return fields;
}

void Painter::share(view::Table& table) const {
    std::vector<std::size_t> kinds;
    for (const auto& column : table) {
        kinds.push_back(column.values.index());
    }
    processes_.share(kinds);
    const view::Table empty{{"", view::Reals()}, {"", view::Integers()}, {"", view::Texts()}};
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        if (!processes_.is_root()) {
            table.push_back(empty[kinds[index]]);
        }
        processes_.share(table[index].name);
        std::visit([&](auto& values) { processes_.share(values); }, table[index].values);
    }
}

// Whatever filters lie between, a leaf is painted only if it has the very cells of a block.
void Painter::paint_leaves(vtkOpenFOAMReader& reader, const view::Table& columns,
                           const std::vector<vtkDataSet*>& leaves) {
    std::map<const void*, BlockName> names;
    for (const auto& [name, data] : blocks_of(reader)) {
        names.emplace(identity_of(*data), name);
    }
    names.erase(nullptr);
    for (auto* leaf : leaves) {
        if (leaf->GetNumberOfCells() == 0) {
            continue;
        }
        const auto found = names.find(identity_of(*leaf));
        if (found == names.end()) {
            throw MeshError(
                "A filter between the OpenFOAM reader and FoamScope On Mesh has made new cells or "
                "brought in others, whose ranks cannot be known. Apply FoamScope On Mesh to the "
                "reader, and that filter to the result.");
        }
        if (const auto ranks = survey_->ranks_of(found->second)) {
            paints_[found->second].apply(columns, ranks, *leaf);
        }
    }
}

}  // namespace foamscope::mesh
