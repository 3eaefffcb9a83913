#include "comm/collectives/contest.h"

#include <algorithm>

namespace foamscope::collectives {
namespace {

// As many calls as carry 64 KiB, within bounds.
std::uint32_t calls_for_size(SizeClass size_class, std::uint64_t most) {
    const auto calls =
        (std::uint64_t{64} << 10U) / std::max<std::uint64_t>(size_class.max_bytes(), 1);
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(calls, 1, most));
}

}  // namespace

bool is_rehearsed(SizeClass size_class) {
    return repeats_in_round(size_class) > 1 || size_class.order_matters();
}

std::uint32_t calls_before_trial(SizeClass size_class) {
    // The first round's cost is not known, but it makes three times its repeats in extra calls.
    // Without those, the calls need only outweigh a few barriers.
    return is_rehearsed(size_class)
               ? 192 * repeats_in_round(size_class)
               : static_cast<std::uint32_t>(1 + (std::uint64_t{1} << 20U) / size_class.max_bytes());
}

std::uint32_t calls_after_refusal(SizeClass size_class, std::uint32_t refusals) {
    return calls_before_trial(size_class) * (1 + refusals) / 4 + 1;
}

std::uint32_t repeats_in_round(SizeClass size_class) { return calls_for_size(size_class, 16); }

std::uint32_t calls_between_trials(SizeClass size_class) {
    return 4096 * repeats_in_round(size_class);
}

Contest::Contest(std::size_t trees) : trees_(trees) {
    for (auto absent = trees; absent < max_trees; ++absent) {
        losses_[absent] = max_losses;
    }
}

void Contest::add_round(const Times& times) {
    if (!is_warm_) {
        is_warm_ = true;
        return;
    }
    times_[native][rounds_[native]++] = times[native];
    for (std::size_t tree = 0; tree < max_trees; ++tree) {
        if (!is_in(tree)) {
            continue;
        }
        times_[tree][rounds_[tree]++] = times[tree];
        // To win, a tree must save a tenth. That keeps noise from replacing an equal native.
        if (10 * times[tree] >= 9 * times[native]) {
            ++losses_[tree];
        } else if (2 * times[tree] <= times[native]) {
            ++clear_wins_[tree];
        }
    }
}

bool Contest::is_over() const {
    constexpr std::uint8_t enough_clear_wins = 3;
    const auto is_clear = [this](std::size_t tree) {
        return losses_[tree] == 0 && clear_wins_[tree] >= enough_clear_wins;
    };
    return rounds_[native] == max_rounds || (!is_in(0) && !is_in(1)) || is_clear(0) || is_clear(1);
}

std::size_t Contest::best_tree() const {
    if (trees_ == 1) {
        return 0;
    }
    if (is_in(0) != is_in(1)) {
        return is_in(0) ? 0 : 1;
    }
    return median_ns(0) <= median_ns(1) ? 0 : 1;
}

std::uint64_t Contest::median_ns(std::size_t entrant) const {
    auto times = times_[entrant];
    const std::size_t rounds = rounds_[entrant];
    std::fill(times.begin() + rounds, times.end(), UINT64_MAX);
    std::ranges::sort(times);
    return (times[(rounds - 1) / 2] + times[rounds / 2]) / 2;
}

}  // namespace foamscope::collectives
