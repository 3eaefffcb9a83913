// What served() and trials() report.
#pragma once

#include <array>
#include <atomic>

#include "comm/collectives/collectives.h"
#include "comm/collectives/size_class.h"

namespace foamscope::collectives::ledger {

inline std::array<std::array<std::atomic<std::uint64_t>, all_backends.size()>, SizeClass::count>
    counts{};
inline bool has_threads = false;

inline void count(SizeClass size_class, Backend backend) {
    auto& counter = counts[size_class.index()][static_cast<std::size_t>(backend)];
    // A locked addition would be a tenth of the quickest native call.
    if (has_threads) [[unlikely]] {
        counter.fetch_add(1, std::memory_order_relaxed);
    } else {
        counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }
}

void add_trial(SizeClass size_class, const Trial& trial);
void clear();

}  // namespace foamscope::collectives::ledger
