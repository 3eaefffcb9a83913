// What point-to-point messages cost, within hosts and between them.
#pragma once

#include <optional>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

/// The transfer time that a call would have if its partners on other hosts were on its own.
/// Collectives keep theirs: they cross between hosts wherever the ranks are.
std::int64_t transfer_within_host(const Episode& episode, const Lane& lane, const Call& call);

/// Fits the transfer time of the calls that receive to their messages and bytes, by least squares.
/// With several hosts, it counts only the messages between them.
class PriceFit {
public:
    void add(const Episode& episode, double weight);

    /// Empty if no message took any time.
    [[nodiscard]] std::optional<Prices> prices() const;

private:
    /// Sums of the products of a call's messages (m), bytes (b) and transfer time (t).
    double mm_ = 0;
    double mb_ = 0;
    double bb_ = 0;
    double mt_ = 0;
    double bt_ = 0;
};

}  // namespace foamscope::analysis::trace
