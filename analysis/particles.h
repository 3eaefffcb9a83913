// What moving particles cost: OpenFOAM's clouds by part, and the packing of messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile.h"
#include "analysis/trace/waits.h"

namespace foamscope::analysis {

/// Means over ranks.
struct CloudPart {
    Times time;
    std::optional<double> wait_s;  ///< Within time.mpi_s.
};

/// All clouds together, also those that a function object moves.
struct Clouds {
    CloudPart tracking;
    CloudPart transfer;
    CloudPart rest;
    std::uint32_t busiest_rank = 0;
    double longest_tracking_s = 0;
};

/// Nothing unless tracking was measured.
std::optional<Clouds> clouds_of(const Profile& profile, const std::optional<Waits>& waits);

/// Sums over ranks.
struct PackingPart {
    std::string name;
    std::uint64_t calls = 0;
    std::optional<std::uint64_t> bytes;
    double time_s = 0;
};

/// These calls have no partner, and never wait.
inline bool is_packing_call(std::string_view call) {
    return call == "MPI_Pack" || call == "MPI_Unpack";
}

/// MPI's packing calls, and the particle library's own work. No time is in two of them.
std::vector<PackingPart> packing_of(const Profile& profile);

/// All of that, on the mean rank.
double mean_packing_s(const Profile& profile);

}  // namespace foamscope::analysis
