// A scratch copy of a case, in which trials run.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "mapping/read/foam/parts.h"

namespace foamscope::tune {

/// In a case, the folder that holds what --apply has replaced.
inline constexpr const char* backup_folder = "foamScope.backup";

/// The number of subdomains; 0 if the case is not decomposed.
std::uint32_t subdomains_of(const std::filesystem::path& folder);

/// The files of a run on so many ranks.
mapping::Parts parts_of(const std::filesystem::path& folder, std::uint32_t ranks);

/// From the case: "" and each processor directory.
std::vector<std::filesystem::path> levels_of(const std::filesystem::path& folder);

/// From the case: each time directory, those of the subdomains too.
std::set<std::filesystem::path> time_folders(const std::filesystem::path& folder);

void remove_subdomains(const std::filesystem::path& folder);

/// A new, empty folder, which goes when this object does.
class Workspace {
public:
    /// Its path is `stem` and a suffix. Beside the case, "../" in an #include still works.
    explicit Workspace(const std::filesystem::path& stem);
    ~Workspace();
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// These copy what a run needs: all but the times, and then some times with the mesh that is in
    /// force at each. They throw OutOfTime, Interrupted and std::filesystem's errors.
    void copy_inputs(const std::filesystem::path& original, double deadline_s) const;
    void copy_times(const std::filesystem::path& original, const mapping::Instances& times,
                    double deadline_s) const;

    /// What is here now is no result.
    void settle();
    /// Removes the times that a run has written, and brings back those that were put aside for it,
    /// and system/, which function objects may rewrite.
    void undo_run() const;
    /// The same; then it removes the run's other output, and puts the times after `start` aside.
    void prepare_run(double start) const;

    /// How it differs from the user's case, apart from its dictionaries.
    struct Lineage {
        bool is_renumbered = false;  ///< The undecomposed mesh; its other times no longer fit it.
        bool has_new_order = false;  ///< Of the cells as a run sees them, for whatever reason.
        std::set<std::filesystem::path> files = {};  ///< Those that were added.
    };
    Lineage lineage;

private:
    std::filesystem::path path_;
    std::set<std::filesystem::path> settled_;
};

}  // namespace foamscope::tune
