#include "viz/common/arrays.h"

#include <vtkDoubleArray.h>
#include <vtkFieldData.h>
#include <vtkStringArray.h>
#include <vtkTypeInt64Array.h>

namespace foamscope::viz {
namespace {

namespace view = analysis::view;

template <class Array, class Values>
vtkSmartPointer<vtkAbstractArray> copy_as(const Values& values) {
    auto array = vtkSmartPointer<Array>::New();
    array->SetNumberOfValues(static_cast<vtkIdType>(values.size()));
    vtkIdType row = 0;
    for (const auto& value : values) {
        array->SetValue(row++, value);
    }
    return array;
}

struct Copy {
    auto operator()(const view::Reals& values) const { return copy_as<vtkDoubleArray>(values); }
    auto operator()(const view::Texts& values) const { return copy_as<vtkStringArray>(values); }
    auto operator()(const view::Integers& values) const {
        return copy_as<vtkTypeInt64Array>(values);
    }
};

}  // namespace

vtkSmartPointer<vtkAbstractArray> to_array(const view::Column& column) {
    auto array = std::visit(Copy{}, column.values);
    array->SetName(column.name.c_str());
    return array;
}

void add_arrays(const view::Table& table, vtkFieldData& to) {
    for (const auto& column : table) {
        to.AddArray(to_array(column));
    }
}

}  // namespace foamscope::viz
