// The traces as an OTF2 archive, DIRECTORY/traces.otf2.
#pragma once

#include <filesystem>

#include "analysis/export/new_files.h"
#include "analysis/profile.h"
#include "analysis/progress.h"

namespace foamscope::analysis {

/// Also throws if the program was built without the OTF2 library.
void reserve_otf2(const std::filesystem::path& directory, NewFiles& files);

/// Throws, and adds to the profile's problems, as export_episodes() does.
void write_otf2(Profile& profile, const std::filesystem::path& directory, const Progress& progress);

}  // namespace foamscope::analysis
