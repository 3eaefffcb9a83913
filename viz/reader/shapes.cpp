#include "viz/reader/shapes.h"

#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkVectorOperators.h>

#include <cmath>
#include <numbers>

namespace foamscope::viz {
namespace {

constexpr double pi = std::numbers::pi;
// The height of an arch, as a share of its span.
constexpr double rise = 0.22;

vtkVector3d on_circle(const vtkVector3d& x, const vtkVector3d& y, int side, int sides) {
    const double angle = 2 * pi * side / sides;
    return std::cos(angle) * x + std::sin(angle) * y;
}

}  // namespace

void Shapes::add_point(const vtkVector3d& centre, const vtkVector3d& normal, double radius) {
    points_.push_back(centre + radius * normal);
    normals_.push_back(normal);
}

// A band ends on the point that the next begins with, so the triangles between them are empty.
void Shapes::join_rings(int rings, int sides) {
    const vtkIdType width = sides;
    const vtkIdType first = std::ssize(points_) - rings * width;
    strips_.push_back((rings - 1) * (width + 1) * 2);
    for (vtkIdType ring = 0; ring + 1 < rings; ++ring) {
        for (vtkIdType side = 0; side <= width; ++side) {
            const auto point = first + ring * width + side % width;
            strips_.insert(strips_.end(), {point, point + width});
        }
    }
}

void Shapes::add_ball(const vtkVector3d& centre, double radius) {
    const int bands = sides_ / 2;
    for (int ring = 0; ring <= bands; ++ring) {
        const double angle = pi * ring / bands;
        for (int side = 0; side < sides_; ++side) {
            const auto around = on_circle({1, 0, 0}, {0, 1, 0}, side, sides_);
            add_point(centre, std::sin(angle) * around + vtkVector3d(0, 0, std::cos(angle)),
                      radius);
        }
    }
    join_rings(bands + 1, sides_);
}

void Shapes::add_tube(const Tube& tube) {
    auto along = tube.to - tube.from;
    const double length = along.Normalize();
    if (!(length > 0)) {
        along = facing_;
    }
    auto up = facing_.Cross(along);
    if (!(up.Normalize() > 1e-3)) {
        vtkMath::Perpendiculars(along.GetData(), up.GetData(), nullptr, 0);
    }
    const auto aside = along.Cross(up);
    const double height = tube.is_arched ? rise : 0;
    const int sides = sides_ / 2;
    const int bands = tube.is_arched ? sides : 1;
    for (int ring = 0; ring <= bands; ++ring) {
        const double t = static_cast<double>(ring) / bands;
        const auto centre = tube.from + length * (t * along + 4 * height * t * (1 - t) * up);
        const auto outward = (up - 4 * height * (1 - 2 * t) * along).Normalized();
        for (int side = 0; side < sides; ++side) {
            add_point(centre, on_circle(aside, outward, side, sides),
                      std::lerp(tube.from_radius, tube.to_radius, t));
        }
    }
    join_rings(bands + 1, sides);
}

vtkSmartPointer<vtkPolyData> Shapes::surface() const {
    vtkNew<vtkPoints> points;
    points->SetDataTypeToDouble();
    points->SetNumberOfPoints(std::ssize(points_));
    vtkNew<vtkFloatArray> normals;
    normals->SetName("Normals");
    normals->SetNumberOfComponents(3);
    normals->SetNumberOfTuples(std::ssize(points_));
    for (std::size_t point = 0; point < points_.size(); ++point) {
        points->SetPoint(static_cast<vtkIdType>(point), points_[point].GetData());
        normals->SetTuple(static_cast<vtkIdType>(point), normals_[point].GetData());
    }
    vtkNew<vtkCellArray> strips;
    strips->ImportLegacyFormat(strips_.data(), std::ssize(strips_));
    auto surface = vtkSmartPointer<vtkPolyData>::New();
    surface->SetPoints(points);
    surface->SetStrips(strips);
    surface->GetPointData()->SetNormals(normals);
    return surface;
}

}  // namespace foamscope::viz
