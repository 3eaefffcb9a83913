// Sums up what the transfer time of episodes went on, and extends that to the whole run.
#pragma once

#include <map>
#include <string>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

class TransferSums {
public:
    /// Only the profile's ranks count.
    void add(const Episode& episode, const Profile& profile, double weight);

    /// Sets `transfer_kinds`, `transport_gain_s` and the calls' part in them, from the rest of
    /// `waits`.
    void extend(Waits& waits) const;

private:
    struct OfCall {
        double all_s = 0;
        TransferKinds kinds;
        bool has_large = false;
    };

    std::map<std::string, OfCall> calls_;
    double gained_s_ = 0;  ///< In the replays.
};

}  // namespace foamscope::analysis::trace
