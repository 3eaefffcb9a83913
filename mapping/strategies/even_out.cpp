#include "mapping/strategies/even_out.h"

#include <set>

#include "mapping/strategies/random.h"
#include "mapping/strategies/seating.h"

namespace foamscope::mapping {
namespace {

class Relief {
public:
    Relief(const Problem& problem, const Shares& shares, Placement placement)
        : seating(problem, shares, std::move(placement)), shares_(shares), random_(problem.seed) {
        for (std::uint32_t slot = 0; slot < seating.held.size(); ++slot) {
            note(slot);
        }
    }

    [[nodiscard]] bool is_overfull(std::uint32_t slot) const {
        return seating.held[slot] > shares_.tolerated;
    }

    // Makes the best trade with a nearby slot or, if none helps, with a few others.
    bool relieve(std::uint32_t slot) {
        Choice best;
        consider_around(slot, slot, best);
        for (int tries = 0; tries < 4 && best.trade.rank == Seating::nobody; ++tries) {
            consider_around(random_.below(seating.held.size()), slot, best);
        }
        if (best.trade.rank == Seating::nobody) {
            return false;
        }
        seating.make(best.trade);
        note(slot);
        note(best.trade.slot);
        return true;
    }

    Seating seating;

private:
    struct Choice {
        Seating::Trade trade;
        std::pair<std::int64_t, double> excess_and_cost;
    };

    void note(std::uint32_t slot) {
        if (seating.held[slot] < shares_.tolerated) {
            roomy_.insert(slot);
        } else {
            roomy_.erase(slot);
        }
    }

    // Slots with near numbers are near in the tree.
    void consider_around(std::uint32_t centre, std::uint32_t from, Choice& best) {
        constexpr int reach = 4;
        auto target = roomy_.lower_bound(centre);
        for (int step = 0; step < reach && target != roomy_.begin(); ++step) {
            --target;
        }
        for (int step = 0; step < 2 * reach && target != roomy_.end(); ++step, ++target) {
            const auto others = shares_.is_weighted ? some_in(*target) : Placement();
            for (const auto rank : some_in(from)) {
                consider({rank, *target, Seating::nobody}, best);
                for (const auto other : others) {
                    consider({rank, *target, other}, best);
                }
            }
        }
    }

    void consider(const Seating::Trade& trade, Choice& best) const {
        const auto shift = seating.shift_of(trade);
        const auto here = seating.held[seating.placement[trade.rank]] - shift;
        const auto there = seating.held[trade.slot] + shift;
        const auto excess = std::max({here, there, shares_.tolerated});
        const bool is_first = best.trade.rank == Seating::nobody;
        if (excess < here + shift && (is_first || excess <= best.excess_and_cost.first)) {
            const std::pair score(excess, seating.added_cost(trade));
            if (is_first || score < best.excess_and_cost) {
                best = {trade, score};
            }
        }
    }

    std::vector<std::uint32_t> some_in(std::uint32_t slot) {
        constexpr std::size_t most = 16;
        const auto& all = seating.occupants[slot];
        if (all.size() <= most) {
            return all;
        }
        std::vector<std::uint32_t> some(most);
        std::ranges::generate(some, [&] { return all[random_.below(all.size())]; });
        return some;
    }

    const Shares& shares_;
    Random random_;
    std::set<std::uint32_t> roomy_;
};

}  // namespace

Placement even_out(const Problem& problem, const Shares& shares, Placement placement) {
    if (shares.is_balanced(placement)) {
        return placement;
    }
    Relief relief(problem, shares, std::move(placement));
    auto trades_left = 8 * std::size_t{problem.traffic.size()};
    for (int pass = 0; pass < 16; ++pass) {
        for (std::uint32_t slot = 0; slot < problem.machine.size(); ++slot) {
            while (relief.is_overfull(slot) && trades_left > 0 && relief.relieve(slot)) {
                --trades_left;
            }
        }
    }
    return shares.is_balanced(relief.seating.placement) ? relief.seating.placement
                                                        : shares.heaviest_first();
}

}  // namespace foamscope::mapping
