// Chooses the windows to trace, so that a budget lasts the run.
//
// Ranks must trace the same windows without communicating, although their windows differ in size.
// So each window has a lot, the same everywhere, and a rank traces those below the share that it
// can afford. What the busiest rank traces, all others trace too.
#pragma once

#include <cstdint>
#include <optional>

namespace foamscope::monitor {

/// It does no floating-point arithmetic.
class TraceSchedule {
public:
    /// These are traced whatever their lot.
    static constexpr std::uint64_t first_windows = 3;
    /// Bounds the slowdown of a run that is too short to use up its budget.
    static constexpr std::uint64_t max_bytes_per_s = 32U << 10U;

    explicit TraceSchedule(std::uint64_t budget_bytes)
        : budget_(budget_bytes), left_(budget_bytes) {}

    /// The bytes that `window`, counted from 0, may take; 0 if it is not to be traced.
    [[nodiscard]] std::uint64_t allowance(std::uint64_t window,
                                          std::optional<std::uint64_t> windows_left) const;

    struct Window {
        std::uint64_t wall_ns = 0;
        std::uint64_t events = 0;
        std::uint64_t traced_events = 0;
        std::uint64_t bytes = 0;  ///< Within its allowance.
    };

    void passed(const Window& window);

private:
    std::uint64_t budget_;
    std::uint64_t left_;
    std::uint64_t traced_events_ = 0;
    // Sums in which older windows fade, and the weight that they have between them.
    std::uint64_t recent_events_ = 0;
    std::uint64_t recent_ns_ = 0;
    std::uint64_t recent_weight_ = 0;
};

}  // namespace foamscope::monitor
