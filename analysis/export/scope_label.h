#pragma once

#include <string>

#include "analysis/scopes.h"

namespace foamscope::analysis {

/// The last part of path_of(): "p solver".
inline std::string scope_label(const Profile& profile, std::uint32_t scope) {
    const auto parent = scope < profile.scopes.size() ? profile.scopes[scope].scope.parent : 0;
    const auto above = parent == 0 ? "" : path_of(profile, parent) + " > ";
    return path_of(profile, scope).substr(above.size());
}

}  // namespace foamscope::analysis
