#include "analysis/trace_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

namespace foamscope::analysis {
namespace {

constexpr unsigned max_halvings = 64;

auto key_of(const TraceBlock& block) {
    return std::tuple(block.rank, block.label.is_step, block.label.window, block.label.part);
}

}  // namespace

// Multiples of the golden ratio spread evenly, whatever the stride of the traced windows.
bool TraceIndex::keeps(const TraceBlock& block) const {
    const std::uint64_t spread = block.label.window * 0x9E3779B97F4A7C15U;
    return static_cast<unsigned>(std::countl_zero(spread)) >= halvings_;
}

void TraceIndex::add(const TraceBlock& block) {
    ++offered_;
    while (blocks_.size() >= limit_ && halvings_ < max_halvings) {
        ++halvings_;
        std::erase_if(blocks_, [&](const auto& kept) { return !keeps(kept); });
    }
    if (blocks_.size() < limit_ && keeps(block)) {
        blocks_.push_back(block);
    }
}

std::uint64_t TraceIndex::move_to(Profile& profile) {
    if (blocks_.size() < offered_) {
        profile.problems.push_back(
            fmt::format("the traces are too many to keep track of; {} of their {} blocks are used",
                        blocks_.size(), offered_));
    }
    std::stable_sort(blocks_.begin(), blocks_.end(),
                     [](const auto& a, const auto& b) { return key_of(a) < key_of(b); });
    const auto end = std::unique(blocks_.begin(), blocks_.end(), [](const auto& a, const auto& b) {
        return key_of(a) == key_of(b);
    });
    const auto repeated = static_cast<std::uint64_t>(blocks_.end() - end);
    blocks_.erase(end, blocks_.end());
    profile.trace_blocks = std::move(blocks_);
    return repeated;
}

}  // namespace foamscope::analysis
