// What the winner changes in the user's case.
#pragma once

#include "tune/subject.h"

namespace foamscope::tune {

/// Paths are from the case.
struct Patch {
    std::map<std::string, std::string> dictionaries;  ///< The new text of each that changes.
    std::string diff;                                 ///< Of those, for `patch -p1`.
    /// What the mesh steps have made: it comes from the winner's workspace.
    std::set<std::filesystem::path> incoming;
    /// What of the case would not fit that, and so moves to the backup.
    std::set<std::filesystem::path> outgoing;
    std::vector<std::string> notes;
};

/// Throws as run_tool().
Patch patch_of(const Subject& subject, const Setup& winner);

}  // namespace foamscope::tune
