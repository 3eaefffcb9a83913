#include "viz/reader/vtkFoamScopeReader.h"

#include <vtkObjectFactory.h>

vtkStandardNewMacro(vtkFoamScopeReader);

vtkFoamScopeReader::vtkFoamScopeReader() { SetNumberOfInputPorts(0); }
