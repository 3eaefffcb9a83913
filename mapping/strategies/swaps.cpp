#include "mapping/strategies/swaps.h"

#include "mapping/quality.h"
#include "mapping/strategies/seating.h"

namespace foamscope::mapping {
namespace {

// Proposes for a rank a slot near one of its neighbours.
class Proposer {
public:
    Proposer(const Problem& problem, const Shares& shares, const Seating& seating)
        : problem_(problem), shares_(shares), seating_(seating) {
        const auto& machine = problem.machine;
        if (!machine.fabric) {
            return;
        }
        slots_at_.resize(machine.fabric->size());
        for (std::uint32_t vertex = 0; vertex < machine.fabric->size(); ++vertex) {
            links_at_.push_back(machine.fabric->links_at(vertex));
        }
        for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
            slots_at_[machine.stations[slot]].push_back(slot);
        }
    }

    // Its rank is nobody if there is nothing to try.
    Seating::Trade propose(std::uint32_t rank, Random& random) const {
        const auto arcs = problem_.traffic.arcs(rank);
        if (arcs.empty()) {
            return {};
        }
        const auto from = seating_.placement[rank];
        const auto to =
            slot_near(seating_.placement[arcs[random.below(arcs.size())].to], from, random);
        const auto& others = seating_.occupants[to];
        const Seating::Trade trade{
            rank, to, others.empty() ? Seating::nobody : others[random.below(others.size())]};
        const auto shift = seating_.shift_of(trade);
        const auto most = std::max(seating_.held[to] + shift, seating_.held[from] - shift);
        return to != from && most <= shares_.tolerated ? trade : Seating::Trade{};
    }

private:
    std::uint32_t slot_near(std::uint32_t goal, std::uint32_t from, Random& random) const {
        const auto& machine = problem_.machine;
        const auto apart = machine.level_between(from, goal);
        if (machine.fabric && apart + 1 == machine.levels.size() &&
            (slots_at_[machine.stations[goal]].size() == 1 || random.below(4) == 0)) {
            return slot_beside(goal, random);
        }
        if (apart == 0) {
            return goal;
        }
        const auto [first, end] = machine.group_around(goal, random.below(apart));
        return first + random.below(end - first);
    }

    // A short walk, as it may have to pass switches.
    std::uint32_t slot_beside(std::uint32_t slot, Random& random) const {
        auto station = problem_.machine.stations[slot];
        for (int hop = 0; hop < 6; ++hop) {
            const auto& links = links_at_[station];
            if (links.empty()) {
                break;
            }
            station = links[random.below(links.size())].to;
            if (const auto& slots = slots_at_[station]; !slots.empty() && random.below(4) > 0) {
                return slots[random.below(slots.size())];
            }
        }
        return slot;
    }

    const Problem& problem_;
    const Shares& shares_;
    const Seating& seating_;
    std::vector<std::vector<std::uint32_t>> slots_at_;
    std::vector<std::vector<Arc>> links_at_;
};

// The median of what the swaps that lose would cost.
double usual_loss(const Seating& seating, const Proposer& proposer, Random& random) {
    std::vector<double> losses{0};
    for (int sample = 0; sample < 256; ++sample) {
        const auto trade = proposer.propose(random.below(seating.placement.size()), random);
        if (const double loss = trade.rank == Seating::nobody ? 0 : seating.added_cost(trade);
            loss > 0) {
            losses.push_back(loss);
        }
    }
    std::ranges::sort(losses);
    return losses[losses.size() / 2];
}

}  // namespace

Placement improve_by_swaps(const Problem& problem, const Shares& shares, const Placement& start,
                           double sweeps, double heat, Random random) {
    Seating seating(problem, shares, start);
    const Proposer proposer(problem, shares, seating);
    const double hot = heat * usual_loss(seating, proposer, random) / 2;
    const auto count = static_cast<std::uint64_t>(std::ceil(sweeps));
    for (std::uint64_t sweep = 1; sweep <= count; ++sweep) {
        const double temperature =
            hot * static_cast<double>(count - sweep) / static_cast<double>(count);
        for (std::uint32_t rank = 0; rank < start.size(); ++rank) {
            const auto trade = proposer.propose(rank, random);
            if (trade.rank != Seating::nobody &&
                seating.added_cost(trade) <= temperature * Random::exponential(random.bits())) {
                seating.make(trade);
            }
        }
    }
    const bool has_gained = cost_of(problem.traffic, problem.machine, seating.placement) <
                            cost_of(problem.traffic, problem.machine, start);
    return has_gained ? seating.placement : start;
}

}  // namespace foamscope::mapping
