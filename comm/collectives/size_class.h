// The classes of calls that are counted apart, and that `auto` chooses for. No MPI.
#pragma once

#include <bit>
#include <cstdint>

#include "comm/collectives/backend.h"

namespace foamscope::collectives {

/// A call, whether its order matters, and its size to a power of two.
class SizeClass {
    static constexpr unsigned sizes = 32;

public:
    static constexpr unsigned count = all_calls.size() * 2 * sizes;

    explicit constexpr SizeClass(unsigned index) : index_(index) {}
    /// Up to 2 GiB. No bytes, or an unknown number, count as 1.
    constexpr SizeClass(Call call, bool order_matters, std::uint64_t bytes)
        : index_((static_cast<unsigned>(call) * 2 + (order_matters ? 1 : 0)) * sizes +
                 (bytes > 1 ? static_cast<unsigned>(std::bit_width(bytes - 1)) : 0)) {}

    [[nodiscard]] constexpr unsigned index() const { return index_; }
    [[nodiscard]] constexpr Call call() const { return static_cast<Call>(index_ / (2 * sizes)); }
    [[nodiscard]] constexpr bool order_matters() const { return index_ / sizes % 2 != 0; }
    [[nodiscard]] constexpr std::uint64_t max_bytes() const {
        return call() == Call::barrier ? 0 : std::uint64_t{1} << (index_ % sizes);
    }
    [[nodiscard]] constexpr std::uint64_t min_bytes() const {
        return call() == Call::barrier ? 0 : max_bytes() / 2 + 1;
    }

private:
    unsigned index_;
};

}  // namespace foamscope::collectives
