// What the reader and the filter share: a capture, and the moment of it that ParaView asks for.
#pragma once

#include <exception>
#include <memory>
#include <string>

#include "analysis/view/run.h"

class vtkAlgorithm;
class vtkInformation;

namespace foamscope::viz {

/// File > Open picks a file, but a capture has one for each host. So a file stands for its
/// directory, if the others there are of the same run. Throws format::CaptureError.
std::filesystem::path whole_capture(const std::filesystem::path& chosen);

/// The case of a file that ParaView's OpenFOAM reader opens: a .foam file, or system/controlDict.
std::filesystem::path case_of_foam_file(const std::filesystem::path& file);

/// view::shared_run of the whole_capture, with its progress shown as the algorithm's.
std::shared_ptr<const analysis::view::Run> open_run(const std::string& capture,
                                                    vtkAlgorithm& algorithm);

/// `span` is the property Span: 0 "Whole run", 1 "Per step", 2 "Cumulative". `output` is the
/// information of an output port; if it asks for no time, the step is the last.
analysis::view::Moment moment_of(const analysis::view::Run& run, int span, vtkInformation& output);

/// Shows the text, which may come from a capture, in ParaView's Output Messages.
void show_error(const std::string& text);
void show_warning(const std::string& text);

/// Warns of a damaged or unfinished capture. Someone who follows a running case is told once.
class DamageWarning {
public:
    void update(const std::filesystem::path& capture, const analysis::view::Run& run);

private:
    std::string warned_of_;
};

/// Runs one pass of the pipeline, and gives VTK's 1 or 0. No exception may reach ParaView.
template <class Pass>
int guarded(const Pass& pass) {
    try {
        pass();
        return 1;
    } catch (const std::exception& error) {
        show_error(error.what());
        return 0;
    }
}

}  // namespace foamscope::viz
