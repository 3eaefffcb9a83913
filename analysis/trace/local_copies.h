// Which transfer time the single-copy transport could shorten: that of large messages within a
// host, whose sender sits in MPI with nothing to copy while the receiver copies.
#pragma once

#include <vector>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

class LocalCopies {
public:
    /// The episode must be matched, and have its waits.
    explicit LocalCopies(const Episode& episode);

    /// Divides a call's transfer time among its messages and collectives, by their bytes.
    [[nodiscard]] TransferKinds split(const Lane& lane, const Call& call) const;

    [[nodiscard]] bool can_save() const { return can_save_; }

    /// What one message or collective carries.
    struct Load {
        std::uint64_t bytes = 0;  ///< From one rank to another.
        bool is_known = false;
        bool is_local = false;
        double one_way = 0;  ///< The share of the copy for which the sender was free to help.
    };

private:
    std::vector<Load> messages_;  ///< As in the episode, as are the next.
    std::vector<Load> collectives_;
    bool can_save_ = false;
};

}  // namespace foamscope::analysis::trace
