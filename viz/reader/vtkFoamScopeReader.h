// The reader behind File > Open on a capture.
#pragma once

#include <vtkPolyDataAlgorithm.h>

class vtkFoamScopeReader : public vtkPolyDataAlgorithm {
public:
    static vtkFoamScopeReader* New();
    vtkTypeMacro(vtkFoamScopeReader, vtkPolyDataAlgorithm);

protected:
    vtkFoamScopeReader();
};
