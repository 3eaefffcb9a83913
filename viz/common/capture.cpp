#include "viz/common/capture.h"

#include <vtkAlgorithm.h>
#include <vtkInformation.h>
#include <vtkOutputWindow.h>
#include <vtkPVProgressHandler.h>
#include <vtkPVSession.h>
#include <vtkProcessModule.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "analysis/diagnosis.h"
#include "format/location.h"

namespace foamscope::viz {

namespace view = analysis::view;

namespace {

// ParaView shows progress only while it asks for data, but a capture is read before that, for its
// times. A server's progress is a protocol with the client, which only the client may begin.
class ProgressBar {
public:
    explicit ProgressBar(vtkAlgorithm& algorithm) : algorithm_(algorithm) {}
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    ~ProgressBar() {
        algorithm_.SetProgressText(nullptr);
        if (begun_ != nullptr) {
            begun_->CleanupPendingProgress();
        }
    }

    void show(std::string_view task, double done) {
        auto* const session =
            vtkProcessModule::GetProcessType() == vtkProcessModule::PROCESS_CLIENT
                ? vtkPVSession::SafeDownCast(vtkProcessModule::GetProcessModule()->GetSession())
                : nullptr;
        if (session != nullptr && !session->GetProgressHandler()->GetEnableProgress()) {
            begun_ = session->GetProgressHandler();
            begun_->PrepareProgress();
        }
        algorithm_.SetProgressText(std::string(task).c_str());
        algorithm_.UpdateProgress(done);
    }

private:
    vtkAlgorithm& algorithm_;
    vtkPVProgressHandler* begun_ = nullptr;
};

}  // namespace

std::filesystem::path whole_capture(const std::filesystem::path& chosen) {
    const auto own = format::find_capture(chosen);
    if (!own.run_id || !format::has_capture_extension(chosen) || is_directory(chosen)) {
        return chosen;
    }
    const auto all = format::find_capture(absolute(chosen).parent_path());
    const bool is_one_run = std::ranges::all_of(all.files, [&](const auto& file) {
        return format::find_capture(file).run_id.value_or(*own.run_id) == *own.run_id;
    });
    return is_one_run && all.files.size() > 1 ? all.path : chosen;
}

std::filesystem::path case_of_foam_file(const std::filesystem::path& file) {
    return file.filename().string().starts_with("controlDict")
               ? absolute(file).lexically_normal().parent_path().parent_path()
               : absolute(file).parent_path();
}

std::shared_ptr<const view::Run> open_run(const std::string& capture, vtkAlgorithm& algorithm) {
    ProgressBar bar(algorithm);
    return view::shared_run(whole_capture(capture),
                            [&](std::string_view task, double done) { bar.show(task, done); });
}

view::Moment moment_of(const view::Run& run, int span, vtkInformation& output) {
    auto* const key = vtkStreamingDemandDrivenPipeline::UPDATE_TIME_STEP();
    const auto kind = static_cast<view::Span>(std::clamp(span, 0, 2));
    return output.Has(key) != 0
               ? run.moment_at(kind, output.Get(key))
               : view::Moment{kind, run.step_at(std::numeric_limits<double>::max())};
}

void DamageWarning::update(const std::filesystem::path& capture, const view::Run& run) {
    const auto& profile = run.diagnosis().profile;
    const bool is_whole = profile.complete && profile.problems.empty();
    if (const auto before = std::exchange(warned_of_, is_whole ? "" : capture.string());
        !is_whole && warned_of_ != before) {
        show_warning(warned_of_ +
                     ": the capture is damaged or not finished. What is intact is shown; the notes "
                     "say more.");
    }
}

// VTK's macros would put our source file and an address before the message.
void show_error(const std::string& text) {
    vtkOutputWindowDisplayErrorText(("foamscope: " + text + "\n").c_str());
}

void show_warning(const std::string& text) {
    vtkOutputWindowDisplayWarningText(("foamscope: " + text + "\n").c_str());
}

}  // namespace foamscope::viz
