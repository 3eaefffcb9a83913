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

    /// Sets `transfer_kinds` and `transport_gain_s`, from the calls and ranks of `waits`.
    void extend(Waits& waits) const;

private:
    struct OfCall {
        double all_s = 0;
        TransferKinds kinds;
    };

    std::map<std::string, OfCall> calls_;
    double gained_s_ = 0;  ///< In the replays.
};

}  // namespace foamscope::analysis::trace
