#pragma once

#include <stdexcept>

namespace foamscope::mesh {

/// Why the mesh cannot be painted, in words for the user.
struct MeshError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace foamscope::mesh
