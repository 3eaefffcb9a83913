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

/// Both of the above, from a library of their own that is loaded late. Preloaded, the zlib that it
/// links would take the place of the solver's.
extern "C" [[gnu::visibility("default")]] void foamscope_read_case(
    const char* folder, int ranks, foamscope::format::Facts& settings,
    foamscope::format::Entries& decomposition);
