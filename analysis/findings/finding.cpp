#include "analysis/findings/finding.h"

#include <array>

namespace foamscope::analysis {

std::string_view name_of(Role role) {
    constexpr std::array<std::string_view, 3> names{"engineer", "developer", "hpc"};
    return names[static_cast<std::size_t>(role)];
}

std::string_view name_of(Severity severity) {
    constexpr std::array<std::string_view, 3> names{"low", "medium", "high"};
    return names[static_cast<std::size_t>(severity)];
}

}  // namespace foamscope::analysis
