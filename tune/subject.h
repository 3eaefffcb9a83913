// The case that is being tuned, as it was found.
#pragma once

#include "tune/launcher.h"
#include "tune/options.h"

namespace foamscope::tune {

inline constexpr const char* control_dict = "system/controlDict";
inline constexpr const char* decompose_dict = "system/decomposeParDict";

struct Dictionary {
    std::optional<std::string> text;  ///< Nothing if the case has no such file.
    Values values;
};

struct Subject {
    std::filesystem::path path;
    std::filesystem::path scratch_stem;
    std::filesystem::path foamscope;
    Launch launch;
    std::set<std::filesystem::path> times_found;  ///< As time_folders() gave them.
    /// The times that the copies have: where the case begins, where trials do, and its latest.
    mapping::Instances times;
    mapping::Instance start;
    double end_time = 0;
    std::vector<std::string> regions;
    std::map<std::string, Dictionary> dictionaries;  ///< Those that a change may touch.
    /// What the baseline needs to run on these ranks, if the case is not set up for them.
    std::vector<Setting> groundwork;
    bool is_decomposed_anew = false;
    /// The regions' files that are links to the case's decomposeParDict.
    std::vector<std::filesystem::path> linked_decompositions;
    bool is_steady = false;  ///< In all its regions.
    bool adjusts_time_step = false;
    bool has_whole_mesh = true;  ///< False if it was made in parallel, and exists only in parts.
    bool has_changing_mesh = false;
    bool has_parcels = false;
    std::shared_ptr<Workspace> workspace;  ///< The baseline's.
    std::vector<std::string> notes;

    [[nodiscard]] bool has_reference_cell() const;
    /// `words`, and -allRegions if the case has several.
    [[nodiscard]] Words for_all_regions(Words words) const;
    /// The dictionary's values once the groundwork and these settings are in place.
    [[nodiscard]] Values values_with(const std::string& file,
                                     const std::vector<Setting>& settings) const;
    /// Gives each dictionary in the folder the user's text, the groundwork and these settings.
    void write_dictionaries(const std::filesystem::path& folder,
                            const std::vector<Setting>& settings, double deadline_s) const;
};

/// Reads the case and makes the baseline's copy. Throws std::runtime_error, with the file and the
/// cause, if it cannot be tuned; and as run_tool().
Subject prepare_subject(const Options& options, double deadline_s);

/// "system/fvSolution", or "system/solid/fvSolution".
std::string solution_file(const std::string& region);

/// `otherwise` unless the entry is a number.
double number_at(const Values& values, const Path& path, double otherwise);

bool switch_at(const Values& values, const Path& path, bool otherwise);

}  // namespace foamscope::tune
