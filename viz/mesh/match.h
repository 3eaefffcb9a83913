// Whether the ranks' meshes on disk are those that the capture was recorded on.
#pragma once

#include <string>
#include <vector>

#include "analysis/view/run.h"
#include "viz/mesh/shape.h"

namespace foamscope::mesh {

struct Match {
    std::vector<std::string> regions;  ///< Those that the run solved.
    std::vector<std::string> notes;
    bool has_changed = false;  ///< The run refined the mesh, or moved cells to other ranks.
};

/// Both throw MeshError.
Recorded recorded_of(const analysis::view::Run& run);
/// `shapes` has every rank of every region.
Match match(const analysis::view::Run& run, const Sources& sources,
            const std::vector<Shape>& shapes);

}  // namespace foamscope::mesh
