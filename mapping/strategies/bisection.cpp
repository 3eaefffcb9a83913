// Recursive bisection.
#include <algorithm>
#include <numeric>

#include "mapping/strategies/anneal.h"
#include "mapping/strategies/contest.h"
#include "mapping/strategies/parallel.h"
#include "mapping/strategies/scotch_library.h"
#include "mapping/strategies/splitters.h"

namespace foamscope::mapping {
namespace {

Parts halve_once(const Piece& piece, Limits limits, Random random, bool grows) {
    // Scotch takes longer to start than a small piece takes to anneal.
    constexpr std::uint32_t small = 32;
    auto sides = grows || piece.size() <= small ? std::nullopt
                                                : scotch_bisection(piece, limits, random.bits());
    if (!sides) {
        sides = split_by_growing({piece, limits, 0, random, 1});
    }
    anneal(piece, limits, *sides, {0.6, 0.1, 60}, random);
    return std::move(*sides);
}

Parts best_halves(const Split& split, Limits limits, unsigned tries) {
    Contest contest(split.piece, limits);
    for_each_task(tries, split.threads, [&](std::size_t index) {
        // A grown start now and then has a shape that Scotch's coarsening misses.
        const bool grows = index % 4 == 3;
        contest.enter(index, halve_once(split.piece, limits, split.random.branch(index), grows));
    });
    return contest.winner();
}

}  // namespace

Parts split_by_halving(const Split& split, unsigned tries) {
    const auto& piece = split.piece;
    Parts parts(piece.size());
    if (split.limits.size() == 1 || piece.size() == 0) {
        return parts;
    }
    const auto half = split.limits.size() / 2;
    const std::array limits{split.limits.first(half), split.limits.subspan(half)};
    std::array<std::int64_t, 2> sums{};
    std::ranges::transform(limits, sums.begin(), [](Limits side) {
        return std::accumulate(side.begin(), side.end(), std::int64_t{0});
    });
    if (const auto load = piece.load(); sums[0] + sums[1] < load) {
        sums[0] = sums[0] * load / (sums[0] + sums[1]) + 1;
        sums[1] = load + 2 - sums[0];
    }
    auto members = members_of(best_halves(split, sums, tries), 2);
    for_each_task(2, split.threads, [&](std::size_t side) {
        const auto own = piece_of(piece, std::move(members[side]));
        const auto below =
            split_by_halving({own, limits[side], split.level, split.random.branch(tries + side),
                              std::max(split.threads / 2, 1U)},
                             tries);
        for (std::uint32_t vertex = 0; vertex < own.size(); ++vertex) {
            parts[own.origins[vertex]] = below[vertex] + static_cast<std::uint32_t>(side * half);
        }
    });
    return parts;
}

Placement place_bisection(const Problem& problem) {
    return descend(problem, Shares(problem),
                   [](const Split& split) { return split_by_halving(split, 1); });
}

}  // namespace foamscope::mapping
