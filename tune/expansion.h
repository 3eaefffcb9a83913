// Dictionaries as OpenFOAM reads them, with includes and macros expanded by foamDictionary.
// That can compile code into the case, so these take a scratch copy. They throw as run_tool().
#pragma once

#include <filesystem>

#include "tune/dictionary.h"

namespace foamscope::tune {

/// An entry's new value or, without one, its removal.
struct Setting {
    std::string file;  ///< From the case: "system/fvSolution".
    Path path;
    std::optional<std::string> value;
};

Values expand(const std::filesystem::path& folder, const std::string& file, double deadline_s);

/// `otherwise` if there is no such entry.
std::string value_at(const Values& values, const Path& path, const std::string& otherwise = {});

/// `values` as they are after the setting, whose file is not looked at.
void apply_to(Values& values, const Setting& setting);

/// Edits the file, which expands to `before`, until OpenFOAM reads the settings from it and every
/// other value as before, those that a macro copies from an edited entry too. Such an entry may
/// gain keywords. Throws Failure if no edit does that.
void write_settings(const std::filesystem::path& folder, const std::string& file,
                    const Values& before, const std::vector<Setting>& settings, double deadline_s);

}  // namespace foamscope::tune
