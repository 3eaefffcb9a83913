// Holds samples in fixed memory until they are taken, and says how often to sample.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "monitor/probes/stack_sample.h"

namespace foamscope::monitor {

class SampleBuffer {
public:
    static constexpr std::size_t capacity = 2048;
    /// The rate halves after each so many samples, so that a long run's capture stays small.
    static constexpr std::uint64_t samples_per_halving = 30'000;

    SampleBuffer();

    /// A sample of `weight` periods, for the caller to fill in. If the buffer is full, it first
    /// becomes what half the rate would have made it. Safe in a signal handler.
    StackSample& add(std::uint32_t weight) noexcept;

    /// The periods from one sample to the next.
    [[nodiscard]] std::uint32_t stride() const noexcept;

    /// The samples since the last call belong to the record `number`.
    void close_record(std::uint64_t number) noexcept;

    /// Removes the samples of closed records.
    std::vector<StackSample> take();

private:
    void halve() noexcept;

    std::unique_ptr<std::array<StackSample, capacity>> samples_;
    std::size_t size_ = 0;
    std::size_t closed_ = 0;
    std::uint64_t taken_ = 0;
    std::uint64_t halvings_ = 0;  ///< Since the last take().
};

}  // namespace foamscope::monitor
