// The meshes of a run.
#pragma once

#include <algorithm>
#include <vector>

#include "Time.H"
#include "polyMesh.H"

namespace Foam::foamScopeMonitor {

//- In the order of their names
inline std::vector<const polyMesh*> meshesOf(const Time& runTime) {
    std::vector<const polyMesh*> meshes;
    forAllConstIters(runTime.thisDb(), object) {
        if (const auto* mesh = dynamic_cast<const polyMesh*>(object.val())) {
            meshes.push_back(mesh);
        }
    }
    std::sort(meshes.begin(), meshes.end(),
              [](const auto* left, const auto* right) { return left->name() < right->name(); });
    return meshes;
}

//- Empty for the default region
inline const word& regionOf(const objectRegistry& mesh) {
    return mesh.name() == polyMesh::defaultRegion ? word::null : mesh.name();
}

}  // namespace Foam::foamScopeMonitor
