// Notes where the events blocks are, in bounded memory.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/profile.h"

namespace foamscope::analysis {

class TraceIndex {
public:
    /// 80 MiB, and far more than an analysis reads.
    static constexpr std::size_t default_limit = std::size_t{1} << 21U;

    explicit TraceIndex(std::size_t limit = default_limit) : limit_(limit) {}

    /// At the limit, about half of the windows are given up, the same on all ranks.
    void add(const TraceBlock& block);

    /// Sorts by rank, window and part. Returns how many blocks repeated others, and were dropped.
    std::uint64_t move_to(Profile& profile);

private:
    [[nodiscard]] bool keeps(const TraceBlock& block) const;

    std::size_t limit_;
    std::vector<TraceBlock> blocks_;
    std::uint64_t offered_ = 0;
    unsigned halvings_ = 0;
};

}  // namespace foamscope::analysis
