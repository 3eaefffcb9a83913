// The analyzer's tables as VTK's arrays.
#pragma once

#include <vtkAbstractArray.h>
#include <vtkSmartPointer.h>

#include "analysis/view/table.h"

class vtkFieldData;

namespace foamscope::viz {

/// A copy under the column's name: a vtkDoubleArray, vtkTypeInt64Array or vtkStringArray.
vtkSmartPointer<vtkAbstractArray> to_array(const analysis::view::Column& column);

void add_arrays(const analysis::view::Table& table, vtkFieldData& to);

}  // namespace foamscope::viz
