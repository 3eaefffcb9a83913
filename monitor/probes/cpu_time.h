#pragma once

#include <cstdint>
#include <ctime>

namespace foamscope::monitor {

inline constexpr std::uint64_t second_ns = 1'000'000'000;

/// The calling thread's time on a processor. Safe in a signal handler.
inline std::uint64_t cpu_time_ns(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) noexcept {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * second_ns +
           static_cast<std::uint64_t>(now.tv_nsec);
}

}  // namespace foamscope::monitor
