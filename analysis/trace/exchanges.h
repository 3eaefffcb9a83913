// What point-to-point messages cost, within hosts and between them.
#pragma once

#include <optional>

#include "analysis/trace/episode.h"

namespace foamscope::analysis::trace {

/// The transfer time that each call would have if its partners on other hosts were on its own.
class WithinHosts {
public:
    explicit WithinHosts(const Episode& episode);

    [[nodiscard]] std::int64_t transfer_ns(const Lane& lane, const Call& call) const;

private:
    const Episode& episode_;
    /// A collective crosses between hosts wherever the ranks are, and keeps its time. But once a
    /// member has left it and sends to another host, the rest of it queues behind that message.
    std::vector<std::int64_t> queues_from_ns_;
};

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
