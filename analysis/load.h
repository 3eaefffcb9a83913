#pragma once

#include <filesystem>

#include "analysis/profile_builder.h"

namespace foamscope::analysis {

/// Reads the capture that `path` stands for (see format::find_capture). Damage is listed in the
/// profile's problems. Throws format::CaptureError if nothing is intact, or a file is too new.
Profile load_profile(const std::filesystem::path& path, Detail detail = {});

}  // namespace foamscope::analysis
