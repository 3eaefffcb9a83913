#include "viz/panel/pipeline.h"

#include <pqActiveObjects.h>
#include <pqAnimationScene.h>
#include <pqApplicationCore.h>
#include <pqCoreUtilities.h>
#include <pqDataRepresentation.h>
#include <pqObjectBuilder.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqSelectionManager.h>
#include <pqServer.h>
#include <pqServerManagerModel.h>
#include <pqTimeKeeper.h>
#include <pqUndoStack.h>
#include <pqView.h>
#include <vtkCommand.h>
#include <vtkDataObject.h>
#include <vtkPVDataInformation.h>
#include <vtkSMPVRepresentationProxy.h>
#include <vtkSMProperty.h>
#include <vtkSMPropertyHelper.h>
#include <vtkSMSelectionHelper.h>
#include <vtkSMSessionProxyManager.h>
#include <vtkSMSourceProxy.h>
#include <vtkSMViewProxy.h>
#include <vtkSelectionNode.h>
#ifdef FOAMSCOPE_PYTHON
#include <vtkPythonInterpreter.h>
#endif

#include <algorithm>

#include "format/location.h"
#include "viz/common/capture.h"

namespace foamscope::panel {
namespace {

pqServerManagerModel* model() { return pqApplicationCore::instance()->getServerManagerModel(); }

pqSelectionManager* selection_manager() {
    return qobject_cast<pqSelectionManager*>(
        pqApplicationCore::instance()->manager("SelectionManager"));
}

pqPipelineSource* as_source(QObject* object) { return qobject_cast<pqPipelineSource*>(object); }

bool is_a(pqPipelineSource* source, std::string_view name) {
    return source != nullptr && source->getProxy()->GetXMLName() == name;
}

// Empty unless it is one of ours.
vtkSMProperty* capture_property(pqPipelineSource* source) {
    return is_a(source, "FoamScopeReader")   ? source->getProxy()->GetProperty("FileName")
           : is_a(source, "FoamScopeOnMesh") ? source->getProxy()->GetProperty("CaptureFile")
                                             : nullptr;
}

pqPipelineSource* input_of(pqPipelineSource* source) {
    auto* filter = qobject_cast<pqPipelineFilter*>(source);
    auto* input = filter != nullptr ? filter->getAnyInput() : nullptr;
    return input != nullptr ? input->getSource() : nullptr;
}

std::string path_in(vtkSMProperty* property) {
    const char* path = vtkSMPropertyHelper(property).GetAsString();
    return path != nullptr ? path : "";
}

// A filter that names no capture means that of its mesh's case.
std::string named_by(pqPipelineSource* source) {
    auto* property = capture_property(source);
    if (property == nullptr) {
        return {};
    }
    auto path = path_in(property);
    while (path.empty() && (source = input_of(source)) != nullptr) {
        if (is_a(source, "OpenFOAMReader")) {
            path = viz::case_of_foam_file(path_in(source->getProxy()->GetProperty("FileName")));
        }
    }
    return path;
}

// The same for a case, its capture and any of that capture's files.
std::string capture_of(pqPipelineSource* source) {
    auto path = named_by(source);
    if (path.empty() || source->getServer()->isRemote()) {
        return path;
    }
    try {
        const auto capture = format::find_capture(viz::whole_capture(path));
        return canonical(capture.files.size() == 1 ? capture.files[0] : capture.path);
    } catch (const std::exception&) {
        return path;  // Reading it will say what is wrong.
    }
}

std::vector<pqPipelineSource*> all_of_ours() {
    std::vector<pqPipelineSource*> ours;
    for (auto* source : model()->findItems<pqPipelineSource*>()) {
        if (capture_property(source) != nullptr) {
            ours.push_back(source);
        }
    }
    return ours;
}

pqPipelineSource* ours_at_or_above(pqPipelineSource* source) {
    while (source != nullptr && capture_property(source) == nullptr) {
        source = input_of(source);
    }
    return source;
}

// Those of `ours` that have been applied, and the filters below them, if their cells have a rank.
// Meshes come first.
std::vector<pqPipelineSource*> with_ranks(std::vector<pqPipelineSource*> ours) {
    std::ranges::stable_partition(ours, [](auto* each) { return is_a(each, "FoamScopeOnMesh"); });
    auto sources = ours;
    for (auto* other : model()->findItems<pqPipelineSource*>()) {
        if (capture_property(other) == nullptr &&
            std::ranges::count(ours, ours_at_or_above(other)) > 0) {
            sources.push_back(other);
        }
    }
    std::erase_if(sources, [](pqPipelineSource* each) {
        return each->modifiedState() == pqProxy::UNINITIALIZED ||
               each->getNumberOfOutputPorts() == 0 ||
               each->getOutputPort(0)->getDataInformation()->GetArrayInformation(
                   "rank", vtkDataObject::CELL) == nullptr;
    });
    return sources;
}

// ParaView outlines each selected cell, which on a real mesh makes one blot, over its colour and
// over the graph. What the user has set stays.
void soften_selection(pqPipelineSource* mesh) {
    const pqScopedUndoExclude not_an_edit;
    for (auto* shown : mesh->getRepresentations(0, nullptr)) {
        auto* proxy = shown->getProxy();
        auto* opacity = proxy->GetProperty("SelectionOpacity");
        if (opacity != nullptr && opacity->IsValueDefault()) {
            const double own = vtkSMPropertyHelper(proxy, "Opacity").GetAsDouble();
            vtkSMPropertyHelper(opacity).Set(std::clamp(own, 0.1, 0.6));
            vtkSMPropertyHelper(proxy, "SelectionLineWidth").Set(1.0);
            proxy->UpdateVTKObjects();
        }
    }
}

// Sums grow with the run. A range that the user has locked stays.
void widen_colour_ranges(pqPipelineSource* source) {
    for (auto* shown : source->getRepresentations(0, nullptr)) {
        if (shown->isVisible() && shown->getView() != nullptr &&
            shown->getLookupTableProxy() != nullptr &&
            vtkSMPVRepresentationProxy::GetUsingScalarColoring(shown->getProxy())) {
            // Or a range that a script has set would be replaced, not widened.
            vtkSMPropertyHelper(shown->getLookupTableProxy(), "ScalarRangeInitialized").Set(1);
            shown->getView()->getViewProxy()->Update();
            vtkSMPVRepresentationProxy::RescaleTransferFunctionToDataRange(shown->getProxy(), true,
                                                                           false);
        }
    }
}

// A filter's times may be its mesh's, so the reader's come first.
std::optional<double> last_time_of(std::vector<pqPipelineSource*> sources) {
    std::ranges::partition(sources, [](auto* each) { return is_a(each, "FoamScopeReader"); });
    for (auto* source : sources) {
        const auto times =
            vtkSMPropertyHelper(source->getProxy(), "TimestepValues").GetDoubleArray();
        if (!times.empty()) {
            return times.back();
        }
    }
    return std::nullopt;
}

std::uint32_t selection_of(pqPipelineSource* source) {
    auto* selection = source->getSourceProxy()->GetSelectionInput(0);
    return selection != nullptr ? selection->GetGlobalID() : 0;
}

// By value, so that it holds at every time, and on every process of a parallel server.
void select(pqPipelineSource* source, const Ranks& ranks) {
    std::vector<double> ranges;
    for (const double rank : ranks) {
        if (!ranges.empty() && ranges.back() + 1 == rank) {
            ranges.back() = rank;
        } else {
            ranges.insert(ranges.end(), {rank, rank});
        }
    }
    const auto query = vtk::TakeSmartPointer(vtkSMSourceProxy::SafeDownCast(
        source->proxyManager()->NewProxy("sources", "ThresholdSelectionSource")));
    vtkSMPropertyHelper(query, "FieldType").Set(vtkSelectionNode::CELL);
    vtkSMPropertyHelper(query, "ArrayName").Set("rank");
    vtkSMPropertyHelper(query, "Thresholds")
        .Set(ranges.data(), static_cast<unsigned>(ranges.size()));
    query->UpdateVTKObjects();
    const auto selection = vtk::TakeSmartPointer(vtkSMSourceProxy::SafeDownCast(
        vtkSMSelectionHelper::NewAppendSelectionsFromSelectionSource(query)));
    source->getSourceProxy()->SetSelectionInput(0, selection, 0);
}

}  // namespace

Pipeline::Pipeline() {
    for (const auto& [timer, call] :
         {std::pair(&changed_, &on_sources_changed), std::pair(&reloaded_, &on_reloaded)}) {
        timer->setSingleShot(true);
        timer->setInterval(20);
        connect(timer, &QTimer::timeout, this, [again = timer, tell = call] {
            if (is_updating()) {
                again->start();
            } else {
                (*tell)();
            }
        });
    }
    const auto change = [this] { changed_.start(); };
    connect(&pqActiveObjects::instance(), &pqActiveObjects::sourceChanged, this, change);
    connect(model(), &pqServerManagerModel::sourceRemoved, this, change);
    connect(model(), &pqServerManagerModel::serverRemoved, this, change);
    connect(model(), &pqServerManagerModel::sourceAdded, this,
            qOverload<pqPipelineSource*>(&Pipeline::watch));
    connect(model(), &pqServerManagerModel::serverAdded, this,
            qOverload<pqServer*>(&Pipeline::watch));
    for (auto* source : all_of_ours()) {
        watch(source);
    }
    for (auto* server : model()->findItems<pqServer*>()) {
        watch(server);
    }
    if (auto* manager = selection_manager()) {
        connect(manager, &pqSelectionManager::selectionChanged, this, [this] {
            if (!highlighted_.empty()) {
                on_highlight_lost();
            }
        });
    }
}

void Pipeline::watch(pqPipelineSource* source) {
    if (auto* property = capture_property(source)) {
        pqCoreUtilities::connect(property, vtkCommand::ModifiedEvent, &changed_, SLOT(start()));
        pqCoreUtilities::connect(source->getProxy(), vtkCommand::UpdateInformationEvent, &reloaded_,
                                 SLOT(start()));
        changed_.start();
    }
}

void Pipeline::watch(pqServer* server) {
    connect(server->getTimeKeeper(), &pqTimeKeeper::timeChanged, this,
            [this] { on_time_changed(); });
}

Subject Pipeline::choose() {
    const auto ours = all_of_ours();
    auto* source = ours_at_or_above(pqActiveObjects::instance().activeSource());
    if (capture_of(source).empty()) {
        const auto last = std::ranges::find(ours, as_source(chosen_));
        source = last != ours.end() ? *last : nullptr;
    }
    auto capture = capture_of(source);
    if (capture.empty()) {
        chosen_ = nullptr;
        for (auto* each : ours) {
            if (const auto other = capture_of(each); !other.empty()) {
                if (!capture.empty() && other != capture) {
                    return {Subject::Kind::several, {}};
                }
                source = each;
                capture = other;
            }
        }
    }
    if (source == nullptr || capture.empty()) {
        return {};
    }
    chosen_ = source;
    return {source->getServer()->isRemote() ? Subject::Kind::remote : Subject::Kind::local,
            capture};
}

std::vector<pqPipelineSource*> Pipeline::followed() const {
    auto sources = all_of_ours();
    const auto capture = capture_of(as_source(chosen_));
    std::erase_if(sources,
                  [&](auto* each) { return capture.empty() || capture_of(each) != capture; });
    return sources;
}

void Pipeline::highlight(const Ranks& ranks) {
    auto* manager = selection_manager();
    for (const auto& [earlier, id] : std::exchange(highlighted_, {})) {
        // The user may have made another since.
        if (auto* source = as_source(earlier); source != nullptr && selection_of(source) == id) {
            const QSignalBlocker quiet(source);
            if (manager != nullptr && manager->getSelectedPort() == source->getOutputPort(0)) {
                manager->clearSelection();
            }
            source->getSourceProxy()->CleanSelectionInputs(0);
            source->renderAllViews();
        }
    }
    if (ranks.empty()) {
        return;
    }
    // ParaView keeps track of one selection, and ends it when it hears of another. That of the
    // mesh is the one to find, extract or clear; it is not told of the rest.
    decltype(highlighted_) made;
    for (auto* source : with_ranks(followed())) {
        const QSignalBlocker quiet(source);
        select(source, ranks);
        if (is_a(ours_at_or_above(source), "FoamScopeOnMesh")) {
            soften_selection(source);
        }
        if (manager != nullptr && made.empty()) {
            manager->select(source->getOutputPort(0));
        }
        made.emplace_back(source, selection_of(source));
        source->renderAllViews();
    }
    highlighted_ = std::move(made);
}

void Pipeline::reload(bool keeps_up) {
    const pqScopedUndoExclude not_an_edit;
    const auto sources = followed();
    const bool was_at_end = time() >= last_time_of(sources);
    for (auto* source : sources) {
        source->getProxy()->InvokeCommand("Reload");
    }
    for (auto* source : sources) {
        if (source->modifiedState() != pqProxy::UNINITIALIZED) {
            source->getSourceProxy()->UpdatePipelineInformation();
        }
    }
    if (const auto last = last_time_of(sources); keeps_up && was_at_end && last > time()) {
        set_time(*last);
    }
    for (auto* source : with_ranks(sources)) {
        widen_colour_ranges(source);
    }
    pqApplicationCore::instance()->render();
    reloaded_.stop();
}

#ifdef FOAMSCOPE_PYTHON
bool Pipeline::can_build_layout() { return true; }

bool Pipeline::build_layout() {
    const auto sources = followed();
    if (sources.empty()) {
        return false;
    }
    const pqScopedUndoExclude not_an_edit;
    const auto found =
        std::ranges::find_if(sources, [](auto* each) { return is_a(each, "FoamScopeReader"); });
    auto* reader =
        found != sources.end()
            ? *found
            : pqApplicationCore::instance()->getObjectBuilder()->createReader(
                  "sources", "FoamScopeReader", {QString::fromStdString(named_by(sources[0]))},
                  sources[0]->getServer());
    if (reader == nullptr) {
        return false;
    }
    // As if Apply had been pressed, which would otherwise show it once more.
    reader->getProxy()->UpdateVTKObjects();
    reader->setModifiedState(pqProxy::UNMODIFIED);
    // Python finds it as the active source, so that no name becomes code.
    pqActiveObjects::instance().setActiveSource(reader);
    constexpr const char* script =
        "__import__('foamscope_layout').build("
        "__import__('paraview.simple').simple.GetActiveSource())";
    const bool is_built = vtkPythonInterpreter::RunSimpleString(script) == 0;
    pqApplicationCore::instance()->render();
    return is_built;
}
#else
bool Pipeline::can_build_layout() { return false; }
bool Pipeline::build_layout() { return false; }
#endif

std::optional<double> Pipeline::time() const {
    auto* source = as_source(chosen_);
    auto* keeper = source != nullptr ? source->getServer()->getTimeKeeper() : nullptr;
    return keeper != nullptr ? std::optional(keeper->getTime()) : std::nullopt;
}

void Pipeline::set_time(double time) {
    if (auto* source = as_source(chosen_)) {
        for (auto* scene : model()->findItems<pqAnimationScene*>(source->getServer())) {
            scene->setAnimationTime(time);
        }
    }
}

bool Pipeline::is_updating() {
    return std::ranges::any_of(model()->findItems<pqServer*>(), &pqServer::isProgressPending);
}

}  // namespace foamscope::panel
