#include "viz/mesh/paint.h"

#include <vtkCellData.h>
#include <vtkDataSet.h>
#include <vtkDoubleArray.h>
#include <vtkIntArray.h>
#include <vtkPointData.h>

#include <algorithm>
#include <cmath>

#include "viz/mesh/error.h"

namespace foamscope::mesh {
namespace {

namespace view = analysis::view;

template <class Array, class Values>
vtkSmartPointer<vtkDataArray> spread(const Values& by_rank, const Labels& ranks) {
    auto array = vtkSmartPointer<Array>::New();
    if (!array->SetNumberOfValues(std::ssize(ranks))) {
        throw MeshError("There is not enough memory to paint the mesh.");
    }
    std::ranges::transform(ranks, array->GetPointer(0), [&](std::int32_t rank) {
        return static_cast<Array::ValueType>(by_rank[static_cast<std::size_t>(rank)]);
    });
    return array;
}

bool is_same(const view::Column& a, const view::Column& b) {
    if (const auto* reals = std::get_if<view::Reals>(&a.values)) {
        return std::ranges::equal(*reals, std::get<view::Reals>(b.values), [](double x, double y) {
            return x == y || (std::isnan(x) && std::isnan(y));
        });
    }
    return a.values == b.values;
}

}  // namespace

void Paint::apply(const view::Table& columns, const std::shared_ptr<const Labels>& ranks,
                  vtkDataSet& to) {
    if (std::ssize(*ranks) != to.GetNumberOfCells()) {
        throw MeshError("The mesh has changed. Press Refresh on the OpenFOAM reader.");
    }
    // An array may still be in use downstream, so none is ever written twice.
    auto arrays = std::move(arrays_);
    arrays_.clear();
    arrays.resize(columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const auto& column = columns[index];
        auto& array = arrays[index];
        if (array == nullptr || ranks != ranks_ || !is_same(column, columns_[index])) {
            array = nullptr;
            const auto* reals = std::get_if<view::Reals>(&column.values);
            array = reals != nullptr
                        ? spread<vtkDoubleArray>(*reals, *ranks)
                        : spread<vtkIntArray>(std::get<view::Integers>(column.values), *ranks);
            array->SetName(column.name.c_str());
        }
        to.GetCellData()->AddArray(array);
    }
    ranks_ = ranks;
    columns_ = columns;
    arrays_ = std::move(arrays);

    // What ParaView colours by at first.
    to.GetPointData()->SetActiveAttribute(-1, vtkDataSetAttributes::SCALARS);
    to.GetCellData()->SetActiveScalars("compute_s");
}

}  // namespace foamscope::mesh
