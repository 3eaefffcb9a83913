#include "viz/common/capture.h"

#include <vtkAlgorithm.h>
#include <vtkInformation.h>
#include <vtkOutputWindow.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>
#include <limits>

namespace foamscope::viz {

namespace view = analysis::view;

std::shared_ptr<const view::Run> open_run(const std::string& capture, vtkAlgorithm& algorithm) {
    std::string shown;
    return view::shared_run(capture, [&](std::string_view task, double done) {
        if (task != shown) {
            shown = task;
            algorithm.SetProgressText(shown.c_str());
        }
        algorithm.UpdateProgress(done);
    });
}

view::Moment moment_of(const view::Run& run, int span, vtkInformation& output) {
    auto* const key = vtkStreamingDemandDrivenPipeline::UPDATE_TIME_STEP();
    const double time = output.Has(key) != 0 ? output.Get(key) : std::numeric_limits<double>::max();
    return {static_cast<view::Span>(std::clamp(span, 0, 2)), run.step_at(time)};
}

// VTK's macros would put our source file and an address before the message.
void show_error(const std::string& text) {
    vtkOutputWindowDisplayErrorText(("foamscope: " + text + "\n").c_str());
}

void show_warning(const std::string& text) {
    vtkOutputWindowDisplayWarningText(("foamscope: " + text + "\n").c_str());
}

}  // namespace foamscope::viz
