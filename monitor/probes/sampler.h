// Samples the calling thread's program counter and stack.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "format/facts.h"
#include "monitor/probes/code_map.h"
#include "monitor/probes/sample_buffer.h"
#include "monitor/probes/sample_timer.h"

namespace foamscope::monitor {

class Sampler {
public:
    /// Throws std::runtime_error with the cause if it cannot run, or not harmlessly.
    explicit Sampler(unsigned rate_hz);

    void describe(format::Entries& facts) const;
    void close_record(std::uint64_t number);

    /// The samples of the records closed since the last call.
    SampleBatch take();

private:
    class Pause;

    static std::uint32_t on_timer(void* owner, const mcontext_t& machine, std::uint32_t periods);
    void stop_if_harmful();

    unsigned rate_hz_;
    bool user_time_only_;
    AddressRange stack_;
    CodeMap code_map_;

    /// While this is set, the handler leaves the next two alone.
    std::atomic<bool> paused_{false};
    std::vector<AddressRange> code_;
    SampleBuffer buffer_;

    std::optional<SampleTimer> timer_;  ///< Last, so that it stops first.
};

}  // namespace foamscope::monitor
