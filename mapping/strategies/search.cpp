// The default strategy's way to split a piece.
#include <algorithm>
#include <bit>

#include "mapping/strategies/anneal.h"
#include "mapping/strategies/contest.h"
#include "mapping/strategies/parallel.h"
#include "mapping/strategies/splitters.h"

namespace foamscope::mapping {

// Halving finds the flat cuts of a regular mesh, which annealing would roughen. Annealing finds
// cuts that halving cannot, since it moves all parts at once. So the best of both is kept.
Parts split_by_search(const Split& split, double sweeps) {
    // One search melts its start, and the other only softens it.
    constexpr std::array temperatures{2.0, 0.7};
    constexpr double halving_share = 0.4;
    constexpr double sweeps_for_a_halving = 100;
    const double each = sweeps / temperatures.size();
    const auto depth = static_cast<double>(std::bit_width(split.limits.size() - 1));
    const double tries =
        std::clamp(each * halving_share / sweeps_for_a_halving / depth, 1.0, 256.0);

    Contest contest(split.piece, split.limits);
    for_each_task(temperatures.size(), split.threads, [&](std::size_t index) {
        auto random = split.random.branch(index);
        auto parts = split_by_halving(
            {split.piece, split.limits, split.level, random, std::max(split.threads / 2, 1U)},
            static_cast<unsigned>(tries));
        contest.enter(2 * index, parts);
        anneal(split.piece, split.limits, parts,
               {temperatures[index], 0.1, static_cast<std::uint64_t>(each * (1 - halving_share))},
               random);
        contest.enter(2 * index + 1, std::move(parts));
    });
    return contest.winner();
}

}  // namespace foamscope::mapping
