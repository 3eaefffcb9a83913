// The part of MPI time that is not waiting for a busier rank.
#pragma once

#include "analysis/findings/balance.h"

namespace foamscope::analysis {
struct Waits;
}

namespace foamscope::analysis::rules {

/// Times and counts are means over ranks. All are 0 if waiting cannot be told from the rest.
struct Network {
    double unavoidable_s = 0;   ///< The MPI time of even the busiest rank.
    double transfer_share = 0;  ///< Of all MPI time.
    double reduction_s = 0;     ///< Transfer time in all-reduces.
    double reductions = 0;
    double hop_s = 0;                   ///< One reduction's time for each level of its tree.
    bool has_small_reductions = false;  ///< If not, hop_s is no latency.
    double exchange_s = 0;              ///< Transfer time in point-to-point calls.
    double messages = 0;
    double bytes = 0;
    double peers = 0;
    bool is_traced = false;
    std::string_view source;  ///< Where the transfer times come from: "by the traces".
};

/// Whether the call is point-to-point, completes requests, or goes between neighbours.
bool is_exchange(std::string_view call);

Network network_of(const Profile& profile, const Balance& balance, const Waits* waits,
                   double wall_s);

}  // namespace foamscope::analysis::rules
