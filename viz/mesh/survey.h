// The rank of every cell that ParaView's reader shows, kept for as long as its mesh stays.
#pragma once

#include <map>
#include <memory>

#include "viz/mesh/match.h"
#include "viz/mesh/processes.h"
#include "viz/mesh/upstream.h"

namespace foamscope::mesh {

/// All processes call each of its functions together, and all throw the same MeshError.
class Survey {
public:
    /// Only the root needs the run.
    Survey(vtkOpenFOAMReader& reader, const analysis::view::Run* run, const Recorded& recorded);

    /// Whether it still holds for the reader's latest output.
    [[nodiscard]] bool holds(vtkOpenFOAMReader& reader) const;
    /// Parcels move on at each time, though the mesh stays.
    void follow_clouds(vtkOpenFOAMReader& reader);

    /// These two are local. A block that belongs to no one rank, or to a region that the run did
    /// not solve, has no ranks. They stay at their address until they change.
    [[nodiscard]] std::shared_ptr<const Labels> ranks_of(const BlockName& block) const;
    [[nodiscard]] std::vector<std::string> notes(vtkOpenFOAMReader& reader) const;

private:
    Processes processes_;
    std::uint64_t stamp_;
    std::unique_ptr<Sources> sources_;  ///< Null on a process that has no part in it.
    Match match_;
    std::map<std::string, RegionRanks> regions_;
    std::map<BlockName, std::shared_ptr<const Labels>> ranks_;
    std::optional<double> cloud_time_;
};

}  // namespace foamscope::mesh
