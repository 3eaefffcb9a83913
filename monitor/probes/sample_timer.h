// Interrupts one thread after a given amount of its processor time, without the program noticing.
//
// - The clock stands while the thread sleeps, and the kernel raises the signal only on the way
//   back to user space. So no system call is interrupted.
// - The signal is SIGURG: by default it is ignored, so one that outlives our handler is harmless,
//   and debuggers pass it on in silence. SIGPROF stays free for other profilers.
// - The timer fires once and the handler sets it again. So if the program takes the signal over,
//   it gets at most one of ours.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>
#include <ctime>
#include <string_view>

namespace foamscope::monitor {

/// Whether Linux defers CPU timers to the return to user space, which it does from 5.10 on x86-64
/// and 5.16 on AArch64.
bool defers_cpu_timers(std::string_view kernel_release);

/// At most one exists at a time. It belongs to the thread that made it.
class SampleTimer {
public:
    /// Runs in the signal handler, with the periods that have passed since it last did. Returns
    /// how many to wait.
    using Callback = std::uint32_t (*)(void* owner, const mcontext_t& machine,
                                       std::uint32_t periods);

    /// Throws std::runtime_error with the cause if it cannot run, or not harmlessly. With
    /// `user_time_only`, the clock runs only in user space, which is safe on any kernel.
    SampleTimer(std::uint64_t period_ns, bool user_time_only, Callback callback, void* owner);
    ~SampleTimer();
    SampleTimer(const SampleTimer&) = delete;
    SampleTimer& operator=(const SampleTimer&) = delete;

    /// False once the program has taken the signal, or set up a signal stack that is too small.
    [[nodiscard]] static bool is_harmless();

private:
    static void on_signal(int number, siginfo_t* info, void* context);
    void provide_stack();
    void set(std::uint32_t periods) noexcept;

    std::uint64_t period_ns_;
    clockid_t clock_;
    Callback callback_;
    void* owner_;
    std::uint64_t counted_to_ns_ = 0;
    timer_t timer_{};
    struct sigaction before_ {};
    void* stack_ = nullptr;
};

}  // namespace foamscope::monitor
