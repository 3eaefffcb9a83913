// A group of events that are counted together.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace foamscope::monitor {

/// Why an event cannot be counted.
namespace cause {
inline constexpr const char* too_many = "the processor cannot count so much at once";
inline constexpr const char* forbidden = "the kernel forbids it: see kernel.perf_event_paranoid";
inline constexpr const char* no_such_counter = "this machine has no such counter";
inline constexpr const char* unknown_processor = "PAPI knows no such event, nor this processor";
}  // namespace cause

class EventSet {
public:
    EventSet() = default;
    virtual ~EventSet() = default;
    EventSet(const EventSet&) = delete;
    EventSet& operator=(const EventSet&) = delete;

    /// Returns why the event cannot be counted beside those before it; empty if it now is.
    virtual std::string add(const std::string& name) = 0;

    /// Removes the event that was added last.
    virtual void remove(const std::string& name) = 0;

    /// One running total for each event, in the order of adding.
    virtual bool read(std::span<long long> totals) noexcept = 0;
};

/// The first event on a machine makes the kernel sleep for 10 to 30 ms, until all processors know
/// of it. This has another thread do that, once.
void wake_kernels_counting();

/// PAPI's, for the calling thread; or the kernel's, if PAPI does not know the processor and they
/// serve some of `wanted`. Throws std::runtime_error with the cause if there is none.
std::unique_ptr<EventSet> open_papi(const std::vector<std::string>& wanted);

bool is_kernel_event(const std::string& name);
std::unique_ptr<EventSet> open_kernel_events();

}  // namespace foamscope::monitor
