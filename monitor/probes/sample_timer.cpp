#include "monitor/probes/sample_timer.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <memory>
#include <stdexcept>
#include <utility>

#include "monitor/probes/cpu_time.h"

namespace foamscope::monitor {
namespace {

constexpr int timer_signal = SIGURG;
// The kernel's number for the calling thread's time in user space.
constexpr clockid_t user_time_clock = -3;
// Roomy, as the program's own SA_ONSTACK handlers come to run on it too. Only what is used costs.
constexpr std::size_t stack_size = std::size_t{1} << 20U;
constexpr std::size_t guard_size = std::size_t{64} << 10U;

std::atomic<SampleTimer*> running{nullptr};

struct sigaction current_action() {
    struct sigaction action {};
    sigaction(timer_signal, nullptr, &action);
    return action;
}

stack_t current_stack() {
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    return stack;
}

// Our signal may arrive while a handler of the program is on that stack: room for two.
bool has_small_stack() {
    constexpr unsigned long at_minsigstksz = 51;  // Older headers lack the name.
    constexpr unsigned long page = 4096;
    const auto stack = current_stack();
    return (stack.ss_flags & SS_DISABLE) == 0 &&
           stack.ss_size < 2 * std::max(getauxval(at_minsigstksz), page) + page;
}

void require_free_signal(const struct sigaction& action) {
    sigset_t blocked{};
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    if ((action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ||
        sigismember(&blocked, timer_signal) == 1) {
        throw std::runtime_error("the program handles or blocks SIGURG");
    }
    if (has_small_stack()) {
        throw std::runtime_error("the program's signal stack is too small");
    }
}

}  // namespace

bool defers_cpu_timers(std::string_view kernel_release) {
#if defined(__x86_64__)
    constexpr std::pair first{5, 10};
#else
    constexpr std::pair first{5, 16};
#endif
    std::pair version{0, 0};
    const char* begin = std::to_address(kernel_release.begin());
    const char* end = begin + kernel_release.size();
    if (const char* dot = std::from_chars(begin, end, version.first).ptr; dot != end) {
        std::from_chars(dot + 1, end, version.second);
    }
    return version >= first;
}

SampleTimer::SampleTimer(std::uint64_t period_ns, bool user_time_only, Callback callback,
                         void* owner)
    : period_ns_(period_ns),
      clock_(user_time_only ? user_time_clock : CLOCK_THREAD_CPUTIME_ID),
      callback_(callback),
      owner_(owner),
      before_(current_action()) {
    require_free_signal(before_);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = timer_signal;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    if (timer_create(clock_, &event, &timer_) != 0) {
        throw std::runtime_error("the kernel gave no timer");
    }
    provide_stack();

    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    // A handler of the program that interrupted ours might never return.
    sigfillset(&action.sa_mask);
    sigaction(timer_signal, &action, nullptr);
    running = this;
    counted_to_ns_ = cpu_time_ns(clock_);
    set(1);
}

SampleTimer::~SampleTimer() {
    running = nullptr;
    timer_delete(timer_);
    if (current_action().sa_sigaction == on_signal) {
        sigaction(timer_signal, &before_, nullptr);
    }
    // If the program has replaced the stack, it may put it back. So the memory is never freed.
    if (stack_ != nullptr && current_stack().ss_sp == stack_) {
        stack_t none{};
        none.ss_flags = SS_DISABLE;
        sigaltstack(&none, nullptr);
    }
}

// The thread may be near the end of its own stack, or in a coroutine with a small one.
void SampleTimer::provide_stack() {
    static void* const memory = [] {
        void* start = mmap(nullptr, guard_size + stack_size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (start == MAP_FAILED) {
            return static_cast<void*>(nullptr);
        }
        mprotect(start, guard_size, PROT_NONE);
        return static_cast<void*>(static_cast<char*>(start) + guard_size);
    }();
    const stack_t ours{.ss_sp = memory, .ss_flags = 0, .ss_size = stack_size};
    if (memory != nullptr && (current_stack().ss_flags & SS_DISABLE) != 0 &&
        sigaltstack(&ours, nullptr) == 0) {
        stack_ = memory;
    }
}

bool SampleTimer::is_harmless() {
    return current_action().sa_sigaction == on_signal && !has_small_stack();
}

// Timers fire only at the kernel's ticks. Keeping to a fixed grid makes up for the delay.
void SampleTimer::set(std::uint32_t periods) noexcept {
    const auto due_ns = counted_to_ns_ + periods * period_ns_;
    itimerspec once{};
    once.it_value = {static_cast<time_t>(due_ns / second_ns),
                     static_cast<long>(due_ns % second_ns)};
    timer_settime(timer_, TIMER_ABSTIME, &once, nullptr);
}

void SampleTimer::on_signal(int /*number*/, siginfo_t* info, void* context) {
    SampleTimer* self = running;
    if (self == nullptr || info == nullptr || info->si_code != SI_TIMER ||
        info->si_value.sival_ptr != self) {
        return;
    }
    const int saved_errno = errno;
    const auto now_ns = std::max(cpu_time_ns(self->clock_), self->counted_to_ns_);
    const auto periods = (now_ns - self->counted_to_ns_) / self->period_ns_;
    self->counted_to_ns_ += periods * self->period_ns_;
    self->set(self->callback_(self->owner_, static_cast<ucontext_t*>(context)->uc_mcontext,
                              static_cast<std::uint32_t>(periods)));
    errno = saved_errno;
}

}  // namespace foamscope::monitor
