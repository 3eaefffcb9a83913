#include "monitor/probes/sampler.h"

#include <pthread.h>
#include <sys/utsname.h>

#include <algorithm>

#include "monitor/probes/cpu_time.h"

namespace foamscope::monitor {
namespace {

// Empty if it is unknown, and then samples have no callers.
AddressRange own_stack() {
    // With an unlimited stack, the C library's range takes in addresses that other memory may get
    // later. The kernel keeps at least this much free below the top.
    constexpr std::size_t reserved = std::size_t{96} << 20U;
    pthread_attr_t attributes;
    void* bottom = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    const auto end = reinterpret_cast<std::uintptr_t>(bottom) + size;
    return {end - std::min(size, reserved), end};
}

bool needs_user_clock() {
    utsname system{};
    uname(&system);
    return !defers_cpu_timers(system.release);
}

}  // namespace

class Sampler::Pause {
public:
    explicit Pause(Sampler& sampler) : paused_(sampler.paused_) {
        paused_.store(true, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    ~Pause() { paused_.store(false, std::memory_order_release); }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

private:
    std::atomic<bool>& paused_;
};

Sampler::Sampler(unsigned rate_hz)
    : rate_hz_(rate_hz), user_time_only_(needs_user_clock()), stack_(own_stack()) {
    code_map_.refresh(0);
    code_ = code_map_.ranges();
    timer_.emplace(second_ns / rate_hz_, user_time_only_, on_timer, this);
}

void Sampler::describe(format::Entries& facts) const {
    facts["sample_hz"] = std::to_string(rate_hz_);
    facts["sample_clock"] = user_time_only_ ? "user" : "cpu";
}

std::uint32_t Sampler::on_timer(void* owner, const mcontext_t& machine, std::uint32_t periods) {
    auto& self = *static_cast<Sampler*>(owner);
    if (self.paused_.load(std::memory_order_acquire)) {
        return 1;
    }
    auto& sample = self.buffer_.add(periods);
    sample.registers = Registers::of(machine);
    sample.keep_words(self.stack_, self.code_);
    return self.buffer_.stride();
}

void Sampler::close_record(std::uint64_t number) {
    const bool has_changed = code_map_.refresh(number);
    if (has_changed) {
        stop_if_harmful();
    }
    const Pause pause(*this);
    if (has_changed) {
        code_ = code_map_.ranges();
    }
    buffer_.close_record(number);
}

void Sampler::stop_if_harmful() {
    if (timer_ && !SampleTimer::is_harmless()) {
        timer_.reset();
    }
}

SampleBatch Sampler::take() {
    stop_if_harmful();
    const Pause pause(*this);
    SampleBatch batch{static_cast<std::uint32_t>(second_ns / rate_hz_), buffer_.take(), {}};
    if (!batch.samples.empty()) {
        batch.objects = code_map_.take();
    }
    return batch;
}

}  // namespace foamscope::monitor
