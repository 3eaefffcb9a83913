#include "monitor/probes/sample_buffer.h"

#include <algorithm>

namespace foamscope::monitor {

SampleBuffer::SampleBuffer()
    : samples_(std::make_unique_for_overwrite<std::array<StackSample, capacity>>()) {}

StackSample& SampleBuffer::add(std::uint32_t weight) noexcept {
    if (size_ == capacity) {
        halve();
    }
    auto& sample = (*samples_)[size_++];
    sample.weight = weight;
    return sample;
}

void SampleBuffer::halve() noexcept {
    auto& samples = *samples_;
    size_ /= 2;
    closed_ /= 2;
    for (std::size_t index = 0; index < size_; ++index) {
        const auto weight = samples[2 * index].weight + samples[2 * index + 1].weight;
        samples[index] = samples[2 * index + 1];
        samples[index].weight = weight;
    }
    ++halvings_;
}

std::uint32_t SampleBuffer::stride() const noexcept {
    constexpr std::uint64_t most_halvings = 16;
    return 1U << std::min(taken_ / samples_per_halving + halvings_, most_halvings);
}

void SampleBuffer::close_record(std::uint64_t number) noexcept {
    for (; closed_ < size_; ++closed_) {
        (*samples_)[closed_].record = number;
    }
}

std::vector<StackSample> SampleBuffer::take() {
    if (closed_ == 0) {
        return {};
    }
    auto* const first = samples_->data();
    std::vector<StackSample> taken(first, first + closed_);
    std::copy(first + closed_, first + size_, first);
    size_ -= closed_;
    taken_ += closed_;
    closed_ = halvings_ = 0;
    return taken;
}

}  // namespace foamscope::monitor
