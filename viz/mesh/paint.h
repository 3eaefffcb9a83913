// A value for each rank becomes a value for each cell.
#pragma once

#include <vtkDataArray.h>
#include <vtkSmartPointer.h>

#include <memory>
#include <vector>

#include "analysis/view/table.h"
#include "viz/mesh/lists.h"

class vtkDataSet;

namespace foamscope::mesh {

/// The arrays of one block. Those whose values stay from one time step to the next are kept.
class Paint {
public:
    /// `columns` are Reals and Integers, the same at each call, with a row for each rank.
    void apply(const analysis::view::Table& columns, const std::shared_ptr<const Labels>& ranks,
               vtkDataSet& to);

private:
    std::shared_ptr<const Labels> ranks_;
    analysis::view::Table columns_;
    std::vector<vtkSmartPointer<vtkDataArray>> arrays_;
};

}  // namespace foamscope::mesh
