#include "monitor/probes/tests/spin.h"

#include <alloca.h>

#include <cmath>

#include "monitor/probes/cpu_time.h"

namespace {

volatile double sink = 1;

// The variable size gives this frame a frame pointer, which unwinding must then recover.
[[gnu::noinline]] void work(std::size_t bytes) {
    auto* scratch = static_cast<volatile char*>(alloca(bytes));
    for (int round = 0; round < 5000; ++round) {
        sink = std::exp(std::sin(sink));
        scratch[0] = 1;
    }
}

}  // namespace

void spin_in_library(double seconds) {
    using foamscope::monitor::cpu_time_ns;
    const auto end = cpu_time_ns() + static_cast<std::uint64_t>(seconds * 1e9);
    while (cpu_time_ns() < end) {
        work(1000 + end % 64);
    }
}
