#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace foamscope::mapping {

/// Calls task(0) to task(count - 1), in any order, on the caller's thread and up to `threads` - 1
/// others. An exception from any of them reaches the caller.
void for_each_task(std::size_t count, unsigned threads, const auto& task) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (auto index = next++; index < count; index = next++) {
            task(index);
        }
    };
    std::vector<std::future<void>> others;
    while (others.size() + 1 < std::min<std::size_t>(threads, count)) {
        // Deferred only if the system refuses a thread.
        others.push_back(std::async(std::launch::async | std::launch::deferred, work));
    }
    work();
    for (auto& other : others) {
        other.get();
    }
}

}  // namespace foamscope::mapping
