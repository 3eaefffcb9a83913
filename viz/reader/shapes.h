// Balls and tubes. Each is one cell, so that it carries one row of a table and is picked whole.
#pragma once

#include <vtkSmartPointer.h>
#include <vtkVector.h>

#include <vector>

class vtkPolyData;

namespace foamscope::viz {

struct Tube {
    vtkVector3d from;
    vtkVector3d to;
    double from_radius = 0;
    double to_radius = 0;
    bool is_arched = false;
};

class Shapes {
public:
    /// Arches bend across `facing`, so they show from that side. `sides` is the number of facets
    /// around a ball; a tube has half as many.
    Shapes(const vtkVector3d& facing, int sides) : facing_(facing), sides_(sides) {}

    void add_ball(const vtkVector3d& centre, double radius);
    void add_tube(const Tube& tube);

    /// Triangle strips with normals, in the order of their adding.
    [[nodiscard]] vtkSmartPointer<vtkPolyData> surface() const;

private:
    void add_point(const vtkVector3d& centre, const vtkVector3d& normal, double radius);
    /// Makes a strip of the last points, which are `rings` rings of `sides` each.
    void join_rings(int rings, int sides);

    vtkVector3d facing_;
    int sides_;
    std::vector<vtkVector3d> points_;
    std::vector<vtkVector3d> normals_;
    std::vector<vtkIdType> strips_;  ///< Each is its length, and then its points.
};

}  // namespace foamscope::viz
