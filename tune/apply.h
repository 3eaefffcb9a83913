// The only code that writes to the user's case.
#pragma once

#include "tune/patch.h"

namespace foamscope::tune {

/// Returns the backup's folder. The new files are first copied into it, and then swapped with the
/// old ones by renaming, with signals held back. If it throws (std::runtime_error, Interrupted),
/// the case is as it was. It refuses a case that has changed since it was read.
std::filesystem::path apply_patch(const Subject& subject, const Patch& patch,
                                  const std::filesystem::path& workspace);

}  // namespace foamscope::tune
