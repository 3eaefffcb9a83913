#pragma once

#include <filesystem>

#include "analysis/profile_builder.h"

namespace foamscope::analysis {

/// Reads the capture that `path` stands for (see format::find_capture). Damage is listed in the
/// profile's problems. Throws format::CaptureError if nothing is intact, a file is too new, or the
/// selection matches nothing.
Profile load_profile(const std::filesystem::path& path, const Detail& detail = {});

}  // namespace foamscope::analysis
