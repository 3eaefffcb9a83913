// How a run was set up, as named values that can be held against another run's.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/run.h"

namespace foamscope::analysis::compare {

struct Setting {
    std::string name;
    std::vector<std::optional<std::string>> values;  ///< One for each run; empty if it has none.
    bool is_placement = false;                       ///< It says where the ranks ran.
};

/// The settings in which the runs do not all agree.
std::vector<Setting> changed_settings(std::span<const Run* const> runs);

}  // namespace foamscope::analysis::compare
