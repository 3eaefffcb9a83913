#include "viz/reader/vtkFoamScopeReader.h"

#include <vtkDataSetAttributes.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkMultiProcessController.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkTable.h>

#include <optional>
#include <utility>

#include "analysis/diagnosis.h"
#include "format/location.h"
#include "viz/common/arrays.h"
#include "viz/common/capture.h"
#include "viz/reader/case.h"
#include "viz/reader/drawing.h"

namespace {

namespace view = foamscope::analysis::view;
namespace viz = foamscope::viz;
using Pipeline = vtkStreamingDemandDrivenPipeline;

enum Port { graph, ranks, steps, scopes, equations, findings, port_count };

bool is_first_process() {
    auto* const controller = vtkMultiProcessController::GetGlobalController();
    return controller == nullptr || controller->GetLocalProcessId() == 0;
}

// The other processes read nothing, but a filter that loops over time needs the times on each.
void share(std::vector<double>& times) {
    auto* const controller = vtkMultiProcessController::GetGlobalController();
    if (controller != nullptr && controller->GetNumberOfProcesses() > 1) {
        vtkIdType count = std::ssize(times);
        controller->Broadcast(&count, 1, 0);
        times.resize(static_cast<std::size_t>(count));
        controller->Broadcast(times.data(), count, 0);
    }
}

void announce(const std::vector<double>& times, vtkInformation& output) {
    output.Set(vtkAlgorithm::CAN_HANDLE_PIECE_REQUEST(), 1);
    if (times.empty()) {
        output.Remove(Pipeline::TIME_STEPS());
        output.Remove(Pipeline::TIME_RANGE());
        return;
    }
    const std::array range{times.front(), times.back()};
    output.Set(Pipeline::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
    output.Set(Pipeline::TIME_RANGE(), range.data(), 2);
}

view::Table with_centres(view::Table table, const view::Graph& drawn) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        view::Reals values;
        for (const auto& centre : drawn.centres) {
            values.push_back(centre.at(axis));
        }
        table.push_back({std::string(1, "xyz"[axis]), std::move(values)});
    }
    return table;
}

// The notes, and for scripts the chief of them as 0 or 1.
view::Table fields_of(const view::Run& run, view::Span span, const view::Texts& notes) {
    const auto& profile = run.diagnosis().profile;
    const auto& waits = run.diagnosis().waits;
    const auto flag = [](bool is_so) { return view::Integers{is_so ? 1 : 0}; };
    return {{"complete", flag(profile.complete)},
            {"generated", flag(profile.run.contains("generated"))},
            {"waits_estimated",
             flag(waits && (waits->coverage.estimated || span != view::Span::whole_run))},
            {"on_the_mesh", flag(run.graph().is_on_the_mesh)},
            // Last, as ParaView lists no field arrays if the first is empty.
            {"notes", notes}};
}

}  // namespace

struct vtkFoamScopeReader::Opened {
    explicit Opened(std::shared_ptr<const view::Run> opened) : run(std::move(opened)) {
        viz::add_arrays(run->steps(), *steps->GetRowData());
        viz::add_arrays(run->findings(), *findings->GetRowData());
    }

    [[nodiscard]] view::Texts notes(const view::Moment& moment) const {
        auto all = run->notes(moment);
        all.insert(all.end(), drawing->notes().begin(), drawing->notes().end());
        return all;
    }

    std::shared_ptr<const view::Run> run;
    vtkNew<vtkTable> steps;
    vtkNew<vtkTable> findings;
    std::optional<viz::Drawing> drawing;
};

vtkStandardNewMacro(vtkFoamScopeReader);

vtkFoamScopeReader::vtkFoamScopeReader() : Warning(std::make_unique<viz::DamageWarning>()) {
    SetNumberOfInputPorts(0);
    SetNumberOfOutputPorts(port_count);
}

vtkFoamScopeReader::~vtkFoamScopeReader() = default;

void vtkFoamScopeReader::SetFileName(const char* name) {
    if (const std::string wanted = name != nullptr ? name : ""; wanted != FileName) {
        FileName = wanted;
        Reload();
    }
}

void vtkFoamScopeReader::Reload() {
    IsStale = true;
    Modified();
}

int vtkFoamScopeReader::FillOutputPortInformation(int port, vtkInformation* information) {
    information->Set(vtkDataObject::DATA_TYPE_NAME(), port == graph ? "vtkPolyData" : "vtkTable");
    return 1;
}

void vtkFoamScopeReader::Open() {
    // Held until the new one is there, as they may be the same.
    const auto earlier = std::move(Capture);
    Notes = Error = Case = CaseType = "";
    if (FileName.empty()) {
        return;
    }
    Capture = std::make_unique<Opened>(viz::open_run(FileName, *this));
    // Not the run's own path: whoever read it first may have come by another.
    const auto path = foamscope::format::find_capture(viz::whole_capture(FileName)).path;
    const auto found = viz::case_of(path, Capture->run->rank_count());
    Case = found.path;
    CaseType = found.type;
    Warning->update(path, *Capture->run);
}

void vtkFoamScopeReader::Describe() {
    const auto& run = *Capture->run;
    const viz::DrawingStyle style{TubesBy == 1, static_cast<viz::LinkChoice>(Links),
                                  static_cast<std::size_t>(LinkLimit), Scale};
    auto& drawing = Capture->drawing;
    if (!drawing || drawing->style() != style) {
        drawing.emplace(run, style);
    }
    Notes.clear();
    for (const auto& note : Capture->notes({static_cast<view::Span>(Span), 0})) {
        Notes += (Notes.empty() ? "" : "\n") + note;
    }
}

// A failure gives one message and empty outputs. If the pass itself failed, ParaView would repeat
// it at each update.
int vtkFoamScopeReader::RequestInformation(vtkInformation* /*request*/,
                                           vtkInformationVector** /*inputs*/,
                                           vtkInformationVector* outputs) {
    std::vector<double> times;
    try {
        if (std::exchange(IsStale, false) && is_first_process()) {
            Open();
        }
        if (Capture) {
            Describe();
            times = Capture->run->times();
        }
    } catch (const std::exception& error) {
        Capture.reset();
        Notes = Error = error.what();
        viz::show_error(Error);
    }
    return viz::guarded([&] {
        share(times);
        for (int port = 0; port < port_count; ++port) {
            announce(times, *outputs->GetInformationObject(port));
        }
    });
}

void vtkFoamScopeReader::Fill(vtkInformation& asked, vtkInformationVector& outputs) {
    const auto& run = *Capture->run;
    const auto moment = viz::moment_of(run, Span, asked);
    const auto table = [&](Port port) { return vtkTable::GetData(&outputs, port); };
    const auto of_ranks = run.ranks(moment);
    Capture->drawing->fill(of_ranks, *vtkPolyData::GetData(&outputs, graph));
    viz::add_arrays(with_centres(of_ranks, run.graph()), *table(ranks)->GetRowData());
    viz::add_arrays(run.scopes(moment), *table(scopes)->GetRowData());
    viz::add_arrays(run.equations(moment), *table(equations)->GetRowData());
    table(steps)->ShallowCopy(Capture->steps);
    table(findings)->ShallowCopy(Capture->findings);
    const auto fields = fields_of(run, moment.span, Capture->notes(moment));
    for (int port = 0; port < port_count; ++port) {
        auto* const output = vtkDataObject::GetData(&outputs, port);
        viz::add_arrays(fields, *output->GetFieldData());
        if (!run.times().empty()) {
            output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
                                          run.times().at(moment.step));
        }
    }
}

int vtkFoamScopeReader::RequestData(vtkInformation* request, vtkInformationVector** /*inputs*/,
                                    vtkInformationVector* outputs) {
    // All outputs are made at once, for the time of the one that was asked.
    const int port = request->Get(vtkExecutive::FROM_OUTPUT_PORT());
    auto& asked = *outputs->GetInformationObject(std::max(port, 0));
    if (!Capture || asked.Get(Pipeline::UPDATE_PIECE_NUMBER()) > 0) {
        return 1;
    }
    return viz::guarded([&] { Fill(asked, *outputs); });
}
