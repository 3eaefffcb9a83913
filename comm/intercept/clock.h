// The cheapest steady clock of the machine. Its rate is unknown: measure it against another.
#pragma once

#include <chrono>
#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace foamscope::intercept {

inline std::uint64_t monotonic_ns() {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(now.count());
}

#if defined(__x86_64__)
inline const bool has_invariant_tsc = [] {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx & (1U << 8U)) != 0;
}();

inline std::uint64_t ticks() { return has_invariant_tsc ? __builtin_ia32_rdtsc() : monotonic_ns(); }
#else
inline std::uint64_t ticks() { return monotonic_ns(); }
#endif

/// Counters of two cores can differ a little, so a thread that moves may see time run backwards.
inline std::uint64_t elapsed(std::uint64_t from, std::uint64_t to) {
    return to > from ? to - from : 0;
}

}  // namespace foamscope::intercept
