// How the single-copy transport was set, and what each of its engines moved.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

struct EngineUse {
    std::string_view engine;
    /// The size from which it is used: the largest, if ranks differ. Empty if no rank uses it.
    std::optional<std::uint64_t> from_bytes;
    Moved moved;  ///< Summed over ranks.
};

/// What the component said of itself, on the selected ranks that had it.
struct TransportUse {
    std::string mode = "native";
    bool is_measured = false;
    std::string shortfall;           ///< The lowest rank's that has one.
    std::vector<EngineUse> engines;  ///< One for each of format::engine_names.
    /// The size from which MPI's two copies take what no engine does: the largest, if ranks differ.
    std::optional<std::uint64_t> two_copies_from;
    std::string settings;  ///< The sizes as flags of mpirun, if they were measured.
};

/// Empty unless the component was loaded on one of the profile's ranks.
std::optional<TransportUse> transport_use_of(const Profile& profile);

}  // namespace foamscope::analysis
