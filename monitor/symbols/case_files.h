// The settings that the findings speak of, read from the case's files.
#pragma once

#include <filesystem>

#include "format/facts.h"

namespace foamscope::symbols {

/// Sections as the function object writes them. One whose values are in doubt is left out.
format::Facts settings_of_case(const std::filesystem::path& folder);

/// Keys of the `run` section, if the case's decomposeParDict is for so many ranks.
format::Entries decomposition_of_case(const std::filesystem::path& folder, int ranks);

}  // namespace foamscope::symbols
