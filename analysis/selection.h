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

}  // namespace foamscope::analysis
