// Changes to how the mesh is cut.
#pragma once

#include "analysis/findings/review.h"

namespace foamscope::analysis::rules {

/// Entries for decomposeParDict that give `parts` compact parts of equal size.
Change even_decomposition(std::uint64_t parts);

/// A sentence on how to bring a change of decomposeParDict into effect.
std::string decompose_again(const Review& review);

/// The shell command that makes scotch the method, without weights for processors.
std::string use_scotch();

}  // namespace foamscope::analysis::rules
