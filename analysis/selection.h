// The part of a capture that a report or an export covers.
#pragma once

#include <cstdint>
#include <optional>

namespace foamscope::analysis {

/// Both ends are included; one that is empty is open.
template <typename T>
struct Range {
    std::optional<T> first;
    std::optional<T> last;

    [[nodiscard]] bool is_everything() const { return !first && !last; }
    [[nodiscard]] bool contains(T value) const {
        return (!first || value >= *first) && (!last || value <= *last);
    }
};

struct Selection {
    Range<std::int64_t> steps;  ///< By OpenFOAM's time index.
    Range<double> time;         ///< Simulated or, for a program without steps, wall seconds.
    Range<std::uint32_t> ranks;

    [[nodiscard]] bool has_all_steps() const {
        return steps.is_everything() && time.is_everything();
    }
};

/// How many of a run's ranks are selected.
constexpr std::uint32_t selected_ranks(const Selection& selection, std::uint32_t rank_count) {
    const auto first = selection.ranks.first.value_or(0);
    const auto last = selection.ranks.last.value_or(rank_count);
    const auto end = last < rank_count ? last + 1 : rank_count;
    return first < end ? end - first : 0;
}

}  // namespace foamscope::analysis
