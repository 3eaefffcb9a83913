#include "viz/mesh/vtkFoamScopeOnMesh.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkFieldData.h>
#include <vtkInformation.h>
#include <vtkInformationVector.h>
#include <vtkObjectFactory.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "viz/common/arrays.h"
#include "viz/common/capture.h"
#include "viz/mesh/painter.h"

namespace {

namespace view = foamscope::analysis::view;
using Pipeline = vtkStreamingDemandDrivenPipeline;

std::span<const double> times_of(vtkInformation& port) {
    return {port.Get(Pipeline::TIME_STEPS()),
            static_cast<std::size_t>(port.Length(Pipeline::TIME_STEPS()))};
}

// The steps as the reader of captures lists them, and the mesh's times before and after them.
void offer_steps(std::vector<double> times, vtkInformation& input, vtkInformation& output) {
    constexpr double rounding = 1e-5;  // Of the name of a time directory.
    const double first = times.front() - (rounding * std::abs(times.front()));
    const double last = times.back() + (rounding * std::abs(times.back()));
    std::ranges::copy_if(times_of(input), std::back_inserter(times),
                         [&](double time) { return time < first || time > last; });
    std::ranges::sort(times);
    const std::array range{times.front(), times.back()};
    output.Set(Pipeline::TIME_STEPS(), times.data(), static_cast<int>(times.size()));
    output.Set(Pipeline::TIME_RANGE(), range.data(), 2);
}

// Shares everything with the input but the data sets' lists of arrays. Gives those data sets.
std::vector<vtkDataSet*> pass(vtkDataObject& input, vtkDataObject& output) {
    auto* tree = vtkCompositeDataSet::SafeDownCast(&input);
    if (tree == nullptr) {
        output.ShallowCopy(&input);
        auto* leaf = vtkDataSet::SafeDownCast(&output);
        return leaf != nullptr ? std::vector{leaf} : std::vector<vtkDataSet*>();
    }
    auto& copy = *vtkCompositeDataSet::SafeDownCast(&output);
    copy.CopyStructure(tree);
    copy.GetFieldData()->ShallowCopy(tree->GetFieldData());
    std::vector<vtkDataSet*> leaves;
    const auto at = vtk::TakeSmartPointer(tree->NewIterator());
    for (at->InitTraversal(); at->IsDoneWithTraversal() == 0; at->GoToNextItem()) {
        const auto leaf = vtk::TakeSmartPointer(at->GetCurrentDataObject()->NewInstance());
        leaf->ShallowCopy(at->GetCurrentDataObject());
        copy.SetDataSet(at, leaf);
        if (auto* data = vtkDataSet::SafeDownCast(leaf)) {
            leaves.push_back(data);
        }
    }
    return leaves;
}

// Most of ParaView looks for field data in the leaves.
void add_fields(const view::Table& fields, vtkDataObject& output,
                const std::vector<vtkDataSet*>& leaves) {
    for (const auto& column : fields) {
        const auto array = foamscope::viz::to_array(column);
        output.GetFieldData()->AddArray(array);
        for (auto* leaf : leaves) {
            leaf->GetFieldData()->AddArray(array);
        }
    }
}

template <class Work>
std::string error_of(const Work& work) {
    try {
        work();
        return {};
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace

vtkStandardNewMacro(vtkFoamScopeOnMesh);

vtkFoamScopeOnMesh::vtkFoamScopeOnMesh() : painter_(std::make_unique<foamscope::mesh::Painter>()) {}

vtkFoamScopeOnMesh::~vtkFoamScopeOnMesh() = default;

void vtkFoamScopeOnMesh::SetCaptureFile(const char* path) {
    if (const std::string file = path != nullptr ? path : ""; file != capture_file_) {
        capture_file_ = file;
        Modified();
    }
}

void vtkFoamScopeOnMesh::SetSpan(int span) {
    if (span != span_) {
        span_ = span;
        Modified();
    }
}

void vtkFoamScopeOnMesh::Reload() {
    painter_->forget();
    Modified();
}

int vtkFoamScopeOnMesh::RequestInformation(vtkInformation* /*request*/,
                                           vtkInformationVector** inputs,
                                           vtkInformationVector* outputs) {
    opening_error_ = error_of([&] {
        painter_->open(*this, capture_file_);
        if (span_ != static_cast<int>(view::Span::whole_run)) {
            offer_steps(painter_->times(), *inputs[0]->GetInformationObject(0),
                        *outputs->GetInformationObject(0));
        }
    });
    return 1;
}

// The reader would take the nearest of its times anyway, but not before appending all again.
int vtkFoamScopeOnMesh::RequestUpdateExtent(vtkInformation* /*request*/,
                                            vtkInformationVector** inputs,
                                            vtkInformationVector* outputs) {
    auto& input = *inputs[0]->GetInformationObject(0);
    auto& output = *outputs->GetInformationObject(0);
    const auto times = times_of(input);
    if (output.Has(Pipeline::UPDATE_TIME_STEP()) != 0 && !times.empty()) {
        const double wanted = output.Get(Pipeline::UPDATE_TIME_STEP());
        input.Set(Pipeline::UPDATE_TIME_STEP(), std::ranges::min(times, {}, [&](double time) {
                      return std::abs(time - wanted);
                  }));
    }
    return 1;
}

int vtkFoamScopeOnMesh::RequestData(vtkInformation* /*request*/, vtkInformationVector** inputs,
                                    vtkInformationVector* outputs) {
    auto* input = vtkDataObject::GetData(inputs[0]);
    auto* output = vtkDataObject::GetData(outputs);
    auto& request = *outputs->GetInformationObject(0);
    foamscope::viz::guarded([&] {
        const auto error = !opening_error_.empty() ? opening_error_ : error_of([&] {
            const auto leaves = pass(*input, *output);
            add_fields(painter_->paint(*this, span_, request, leaves), *output, leaves);
        });
        if (!error.empty()) {
            add_fields({{"error", view::Texts{error}}}, *output, pass(*input, *output));
            if (foamscope::mesh::Processes().is_root()) {
                foamscope::viz::show_error(error);
            }
        }
    });
    if (request.Has(Pipeline::UPDATE_TIME_STEP()) != 0) {
        output->GetInformation()->Set(vtkDataObject::DATA_TIME_STEP(),
                                      request.Get(Pipeline::UPDATE_TIME_STEP()));
    }
    return 1;
}
