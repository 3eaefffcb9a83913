// Which files of a case tell the ranks of the mesh that ParaView shows.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "viz/mesh/foam.h"

namespace foamscope::mesh {

/// What ParaView's OpenFOAM reader has open.
struct Opened {
    std::filesystem::path case_path;
    bool is_decomposed = false;
    Instances times;  ///< Those that it lists, which may lack 0.
    double time = 0;  ///< The one that it shows.
};

/// What every process of ParaView must know of the capture.
struct Recorded {
    std::string path;
    std::uint32_t ranks = 0;
    double start_time = 0;
};

struct Region {
    std::string name;
    Instance faces;        ///< Of the ranks' meshes, at the time shown.
    Instance whole_faces;  ///< Of a reconstructed mesh.

    bool operator==(const Region&) const = default;
};

/// It only lists directories, so one can be made at every time step.
struct Sources {
    /// Throws MeshError, with what to run, if the case is not split as the capture was.
    Sources(Opened shown_case, Recorded capture);

    /// Where the ranks' meshes have this file at the time shown, and when the recording began.
    [[nodiscard]] Instance shown(const std::string& region, const std::string& object) const;
    [[nodiscard]] Instance first(const std::string& region, const std::string& object) const;

    Opened opened;
    Recorded recorded;
    /// If not, ParaView shows the ranks' own meshes, one after the other.
    bool is_reconstructed;
    Parts whole;
    Parts ranks;
    Instances rank_times;
    std::vector<Region> regions;
};

/// Throws the MeshError that names both the case and the capture.
[[noreturn]] void fail_to_match(const Opened& opened, const Recorded& recorded,
                                const std::string& cause);

/// " of region NAME", or nothing for the default region.
std::string of_region(const std::string& region);

}  // namespace foamscope::mesh
