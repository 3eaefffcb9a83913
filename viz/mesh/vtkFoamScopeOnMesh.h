// The filter that paints each cell of an OpenFOAM mesh with the figures of its rank.
#pragma once

#include <vtkPassInputTypeAlgorithm.h>

#include <memory>
#include <string>

namespace foamscope {
namespace mesh {
class Painter;
}
}  // namespace foamscope

class vtkFoamScopeOnMesh : public vtkPassInputTypeAlgorithm {
public:
    static vtkFoamScopeOnMesh* New();
    vtkTypeMacro(vtkFoamScopeOnMesh, vtkPassInputTypeAlgorithm);

    void SetCaptureFile(const char* path);
    void SetSpan(int span);
    void Reload();

protected:
    vtkFoamScopeOnMesh();
    ~vtkFoamScopeOnMesh() override;

    // None of these fails, as that would leave other processes waiting further down the pipeline.
    // After an error, the output is the input with the message as field data.
    int RequestInformation(vtkInformation* request, vtkInformationVector** inputs,
                           vtkInformationVector* outputs) override;
    int RequestUpdateExtent(vtkInformation* request, vtkInformationVector** inputs,
                            vtkInformationVector* outputs) override;
    int RequestData(vtkInformation* request, vtkInformationVector** inputs,
                    vtkInformationVector* outputs) override;

private:
    std::string capture_file_;
    int span_ = 0;
    std::string opening_error_;
    std::unique_ptr<foamscope::mesh::Painter> painter_;
};
