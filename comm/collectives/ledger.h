// What served() and trials() report.
#pragma once

#include <array>
#include <atomic>

#include "comm/collectives/collectives.h"
#include "comm/collectives/size_class.h"

namespace foamscope::collectives::ledger {

/// A trial on all ranks says nothing of the calls among a few, so these are counted apart.
enum class Reach : std::uint8_t { world, part };

using Counts = std::array<std::atomic<std::uint64_t>, all_backends.size()>;
inline std::array<std::array<Counts, 2>, SizeClass::count> counts{};
inline bool has_threads = false;

inline void count(SizeClass size_class, Reach reach, Backend backend) {
    auto& counter = counts[size_class.index()][static_cast<std::size_t>(reach)]
                          [static_cast<std::size_t>(backend)];
    // A locked addition would be a tenth of the quickest native call.
    if (has_threads) [[unlikely]] {
        counter.fetch_add(1, std::memory_order_relaxed);
    } else {
        counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }
}

void add_trial(SizeClass size_class, Reach reach, const Trial& trial);
void add_cost(SizeClass size_class, std::uint64_t cost_ns);
/// Of all trials, also those that are still open.
std::uint64_t all_costs_ns();
void clear();

}  // namespace foamscope::collectives::ledger
