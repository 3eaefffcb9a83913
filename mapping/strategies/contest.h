// Keeps the best of several partitions, whichever thread finishes first.
#pragma once

#include <algorithm>
#include <mutex>

#include "mapping/strategies/piece.h"

namespace foamscope::mapping {

class Contest {
public:
    Contest(const Piece& piece, Limits limits) : piece_(piece), limits_(limits) {}

    /// Of two that are equally good, the lower number wins.
    void enter(std::size_t number, Parts parts) {
        const std::pair score(static_cast<double>(cut_of(piece_, parts)) + fine_for(parts), number);
        const std::lock_guard lock(mutex_);
        if (best_.empty() || score < best_score_) {
            best_score_ = score;
            best_ = std::move(parts);
        }
    }

    Parts winner() { return std::move(best_); }

private:
    // To move the load above the limits may cut all of its edges.
    [[nodiscard]] double fine_for(const Parts& parts) const {
        const auto loads = loads_of(piece_, parts, limits_.size());
        std::int64_t excess = 0;
        for (std::size_t part = 0; part < loads.size(); ++part) {
            excess += std::max<std::int64_t>(loads[part] - limits_[part], 0);
        }
        if (excess == 0) {
            return 0;
        }
        double weight = 1;
        for (const auto& link : piece_.all_links) {
            weight += link.weight;
        }
        return weight * static_cast<double>(excess) / static_cast<double>(piece_.load());
    }

    const Piece& piece_;
    Limits limits_;
    std::mutex mutex_;
    std::pair<double, std::size_t> best_score_;
    Parts best_;
};

}  // namespace foamscope::mapping
