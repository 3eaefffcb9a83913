#include "mapping/strategies/shares.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

namespace foamscope::mapping {

Shares::Shares(const Problem& problem)
    : loads(problem.traffic.size(), 1), limits(problem.machine.size(), 1) {
    if (loads.size() <= limits.size()) {
        return;
    }
    const auto& given = problem.traffic.loads();
    is_weighted = std::ranges::min(given) != std::ranges::max(given);
    if (!is_weighted) {
        limits = held_in(place_linear(problem));
        tolerated = std::ranges::max(limits);
        return;
    }
    const double sum = std::accumulate(given.begin(), given.end(), 0.0);
    std::int64_t total = 0;
    for (std::size_t rank = 0; rank < loads.size(); ++rank) {
        loads[rank] = static_cast<std::int32_t>(std::max(1.0, given[rank] / sum * (1U << 29U)));
        total += loads[rank];
    }
    std::ranges::fill(limits, total / std::ssize(limits) + 1);
    tolerated = std::ranges::max(held_in(heaviest_first())) * 103 / 100;
}

Placement Shares::heaviest_first() const {
    std::vector<std::uint32_t> ranks(loads.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::ranges::stable_sort(ranks, std::greater(), [&](auto rank) { return loads[rank]; });
    using Entry = std::pair<std::int64_t, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> slots;
    for (std::uint32_t slot = 0; slot < limits.size(); ++slot) {
        slots.emplace(0, slot);
    }
    Placement placement(loads.size());
    for (const auto rank : ranks) {
        const auto [held, slot] = slots.top();
        slots.pop();
        placement[rank] = slot;
        slots.emplace(held + loads[rank], slot);
    }
    return placement;
}

std::vector<std::int64_t> Shares::held_in(const Placement& placement) const {
    std::vector<std::int64_t> held(limits.size());
    for (std::size_t rank = 0; rank < placement.size(); ++rank) {
        held[placement[rank]] += loads[rank];
    }
    return held;
}

bool Shares::is_balanced(const Placement& placement) const {
    return std::ranges::max(held_in(placement)) <= tolerated;
}

}  // namespace foamscope::mapping
