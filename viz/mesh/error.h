#pragma once

#include "mapping/read/error.h"

namespace foamscope::mesh {

/// Why the mesh cannot be painted, in words for the user.
using MeshError = mapping::ReadError;

}  // namespace foamscope::mesh
