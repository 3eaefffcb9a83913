// Which back-end served the collectives, and whether trees did or would help.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/trace/waits.h"

namespace foamscope::analysis {

/// Summed over ranks.
struct ServedBy {
    std::string call;
    std::string_view backend;
    BackendSums sums;
};

/// What `auto` timed for one call and size class. Counts are rank 0's, over the whole run.
struct CollectiveTrial {
    std::string call;
    std::uint64_t min_bytes = 0;
    std::uint64_t max_bytes = 0;
    bool order_matters = false;  ///< A floating-point sum, which `auto` leaves to native MPI.
    bool tree_is_faster = false;
    std::string best_tree;
    std::string chosen;
    double native_s = 0;  ///< Of one call, as is tree_s.
    double tree_s = 0;
    double cost_s = 0;  ///< Of the timing itself.
    std::uint64_t native_calls = 0;
    std::uint64_t tree_calls = 0;
};

enum class TreeVerdict : std::uint8_t {
    unknown,
    would_not_help,
    would_help,
    served,
    did_not_help,
    helped
};

std::string_view name_of(TreeVerdict verdict);

struct Backends {
    std::string mode = "off";
    std::vector<ServedBy> served;  ///< Of the four calls that trees can serve.
    std::vector<CollectiveTrial> trials;
    std::optional<double> transfer_s;  ///< In those calls, waiting apart: the mean rank's.
    /// These two come from the trials: what the trees saved, less the cost of the timing, and what
    /// they would save in the calls that `auto` has to leave alone.
    std::optional<double> saved_s;
    std::optional<double> missed_s;
    TreeVerdict verdict = TreeVerdict::unknown;
    std::string reason;  ///< The verdict, in sentences.
};

/// Empty for a serial run, and for one that made none of the four calls.
std::optional<Backends> backends_of(const Profile& profile, const Overview& overview,
                                    const std::optional<Waits>& waits);

}  // namespace foamscope::analysis
