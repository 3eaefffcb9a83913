// A group of events that are counted together.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace foamscope::monitor {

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

/// PAPI's, for the calling thread. Throws std::runtime_error with the cause if there is none.
std::unique_ptr<EventSet> open_papi();

}  // namespace foamscope::monitor
