// The reader behind File > Open on a capture. reader.xml describes its outputs and properties.
#pragma once

#include <vtkPolyDataAlgorithm.h>

#include <memory>
#include <string>

namespace foamscope {
namespace viz {
class DamageWarning;
}
}  // namespace foamscope

class vtkFoamScopeReader : public vtkPolyDataAlgorithm {
public:
    static vtkFoamScopeReader* New();
    vtkTypeMacro(vtkFoamScopeReader, vtkPolyDataAlgorithm);

    void SetFileName(const char* name);
    /// Nothing else reads a capture again, so the figures of a growing one hold still.
    void Reload();

    vtkSetClampMacro(Span, int, 0, 2);
    vtkSetClampMacro(TubesBy, int, 0, 1);
    vtkSetClampMacro(Links, int, 0, 2);
    vtkSetClampMacro(LinkLimit, int, 0, VTK_INT_MAX);
    vtkSetClampMacro(Scale, double, 1e-3, 1e3);

    /// These four are set by UpdateInformation, on the first process.
    const char* GetNotes() const { return Notes.c_str(); }
    const char* GetError() const { return Error.c_str(); }
    const char* GetCase() const { return Case.c_str(); }
    const char* GetCaseType() const { return CaseType.c_str(); }

protected:
    vtkFoamScopeReader();
    ~vtkFoamScopeReader() override;

    int FillOutputPortInformation(int port, vtkInformation* information) override;
    int RequestInformation(vtkInformation* request, vtkInformationVector** inputs,
                           vtkInformationVector* outputs) override;
    int RequestData(vtkInformation* request, vtkInformationVector** inputs,
                    vtkInformationVector* outputs) override;

private:
    struct Opened;

    void Open();
    void Describe();
    void Fill(vtkInformation& asked, vtkInformationVector& outputs);

    std::string FileName;
    int Span = 2;
    int TubesBy = 0;
    int Links = 0;
    int LinkLimit = 20000;
    double Scale = 1;

    bool IsStale = true;
    std::unique_ptr<Opened> Capture;
    std::string Notes;
    std::string Error;
    std::unique_ptr<foamscope::viz::DamageWarning> Warning;
    std::string Case;
    std::string CaseType;
};
