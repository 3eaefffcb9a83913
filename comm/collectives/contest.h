// When `auto` times a class, and what it concludes. Pure, with no MPI and no floating point: all
// ranks feed it the same times, and so come to the same choice.
#pragma once

#include <array>
#include <cstdint>

#include "comm/collectives/size_class.h"

namespace foamscope::collectives {

/// Whether it is timed on extra calls: it is too short to time once, or a tree may not serve it.
bool is_rehearsed(SizeClass size_class);
/// The calls that stay native before the first trial, so that a rare class pays nothing.
std::uint32_t calls_before_trial(SizeClass size_class);
/// The calls until a round that could not be afforded is proposed again.
std::uint32_t calls_after_refusal(SizeClass size_class, std::uint32_t refusals);
/// How often a round repeats the call on each back-end. Short calls are too noisy one by one.
std::uint32_t repeats_in_round(SizeClass size_class);
/// The calls for which a choice holds. Trials then take well under 1% of the class's time.
std::uint32_t calls_between_trials(SizeClass size_class);

/// One trial: trees against native MPI, in rounds. The first round only warms up.
class Contest {
public:
    static constexpr std::size_t max_trees = 2;
    static constexpr std::size_t native = max_trees;
    /// In nanoseconds: the trees', and then native's.
    using Times = std::array<std::uint64_t, max_trees + 1>;

    explicit Contest(std::size_t trees);

    /// Whether the next round should time it. A tree is out once it has lost twice.
    [[nodiscard]] bool is_in(std::size_t tree) const { return losses_[tree] < max_losses; }
    void add_round(const Times& times);
    [[nodiscard]] bool is_over() const;

    // Once it is over:
    [[nodiscard]] std::size_t best_tree() const;
    [[nodiscard]] bool tree_wins() const { return is_in(best_tree()); }
    [[nodiscard]] std::uint64_t median_ns(std::size_t entrant) const;

private:
    static constexpr std::size_t max_rounds = 7;
    static constexpr std::uint8_t max_losses = 2;

    bool is_warm_ = false;
    std::size_t trees_;
    std::array<std::uint8_t, max_trees> losses_{};
    std::array<std::uint8_t, max_trees> clear_wins_{};
    std::array<std::uint8_t, max_trees + 1> rounds_{};
    std::array<std::array<std::uint64_t, max_rounds>, max_trees + 1> times_{};
};

}  // namespace foamscope::collectives
