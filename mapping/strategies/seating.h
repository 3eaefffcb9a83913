// A placement that is being changed, a rank or two at a time.
#pragma once

#include <algorithm>
#include <limits>

#include "mapping/strategies/shares.h"

namespace foamscope::mapping {

class Seating {
public:
    static constexpr auto nobody = std::numeric_limits<std::uint32_t>::max();

    /// `rank` goes to `slot`, and `other`, who is there, takes its place.
    struct Trade {
        std::uint32_t rank = nobody;
        std::uint32_t slot = 0;
        std::uint32_t other = nobody;
    };

    Seating(const Problem& problem, const Shares& shares, Placement start)
        : placement(std::move(start)),
          held(shares.held_in(placement)),
          occupants(held.size()),
          problem_(problem),
          shares_(shares) {
        for (std::uint32_t rank = 0; rank < placement.size(); ++rank) {
            occupants[placement[rank]].push_back(rank);
        }
    }

    /// The load that the trade brings to its slot.
    [[nodiscard]] std::int64_t shift_of(const Trade& trade) const {
        return shares_.loads[trade.rank] - (trade.other == nobody ? 0 : shares_.loads[trade.other]);
    }

    [[nodiscard]] double added_cost(const Trade& trade) const {
        return cost_of_move(trade.rank, trade.slot, trade.other) +
               (trade.other == nobody
                    ? 0
                    : cost_of_move(trade.other, placement[trade.rank], trade.rank));
    }

    void make(const Trade& trade) {
        if (trade.other != nobody) {
            move(trade.other, placement[trade.rank]);
        }
        move(trade.rank, trade.slot);
    }

    Placement placement;
    std::vector<std::int64_t> held;
    std::vector<std::vector<std::uint32_t>> occupants;

private:
    // Two that change places stay as far apart.
    [[nodiscard]] double cost_of_move(std::uint32_t rank, std::uint32_t to,
                                      std::uint32_t partner) const {
        const auto& machine = problem_.machine;
        const auto from = placement[rank];
        double added = 0;
        for (const auto& arc : problem_.traffic.arcs(rank)) {
            if (arc.to != partner) {
                const auto there = placement[arc.to];
                added += arc.weight * (machine.distance(to, there) - machine.distance(from, there));
            }
        }
        return added;
    }

    void move(std::uint32_t rank, std::uint32_t to) {
        auto& left = occupants[placement[rank]];
        *std::ranges::find(left, rank) = left.back();
        left.pop_back();
        held[placement[rank]] -= shares_.loads[rank];
        occupants[to].push_back(rank);
        held[to] += shares_.loads[rank];
        placement[rank] = to;
    }

    const Problem& problem_;
    const Shares& shares_;
};

}  // namespace foamscope::mapping
