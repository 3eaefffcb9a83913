// Where a case keeps each rank's files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mapping/read/foam/foam_file.h"

namespace foamscope::mapping {

/// A time directory. "constant" comes before all others.
struct Instance {
    std::string name = "constant";
    double time = -std::numeric_limits<double>::infinity();

    bool operator==(const Instance&) const = default;

    /// The path of a mesh file, from a case or a processor directory. The default region is "".
    [[nodiscard]] std::filesystem::path file(const std::string& region,
                                             const std::string& object) const {
        return std::filesystem::path(name) / region / "polyMesh" / object;
    }
};

/// In rising order.
using Instances = std::vector<Instance>;

/// Nothing unless the name is a finite number.
std::optional<double> time_of(const std::string& name);

/// A directory that holds the files of the ranks from `first` to `last`.
struct Folder {
    std::filesystem::path path;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t collated_ranks = 0;  ///< The N of processorsN; 0 for any other directory.
};

/// processorN, processorsN and processorsN_a-b: the collated ones first, and then by rank.
std::vector<Folder> processor_folders(const std::filesystem::path& case_path);

class Parts {
public:
    /// Of the folders that hold a rank, the first that has a file counts. One must hold rank 0.
    /// They are in the order of processor_folders.
    explicit Parts(std::vector<Folder> folders);
    /// The undecomposed case, as rank 0.
    static Parts whole(const std::filesystem::path& case_path);

    /// These three go by rank 0.
    [[nodiscard]] Instances times() const;
    /// Those with this mesh file in "constant" or in the first of `times`.
    [[nodiscard]] std::vector<std::string> regions(const Instances& times,
                                                   const std::string& object = "faces") const;
    /// The last of `times` up to `until` that has this mesh file, or else "constant".
    [[nodiscard]] Instance latest(const Instances& times, double until, const std::string& region,
                                  const std::string& object) const;

    /// A file may also be there with ".gz" added.
    [[nodiscard]] bool has(std::uint32_t rank, const std::filesystem::path& file) const;
    /// When rank 0's file was last written, in nanoseconds since 1970; 0 if there is none.
    [[nodiscard]] std::uint64_t written_ns(const std::filesystem::path& file) const;
    /// Throws ReadError.
    FoamFile open(std::uint32_t rank, const std::filesystem::path& file);

private:
    [[nodiscard]] std::vector<Folder> folders_of(std::uint32_t rank) const;

    std::vector<Folder> folders_;
    std::map<std::filesystem::path, std::vector<FoamFile::Share>> shares_;
};

}  // namespace foamscope::mapping
