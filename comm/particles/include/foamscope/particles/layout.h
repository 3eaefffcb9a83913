// Where a struct's described members lie, and what else is in it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "description.h"
#include "error.h"

namespace foamscope::particles::detail {

struct Layout {
    /// Hashes the kinds of number, in order. Ranks that differ in this cannot exchange at all.
    std::uint64_t signature = 0;
    /// Hashes their places and representations. Raw bytes need this to agree as well.
    std::uint64_t image = 0;
    std::size_t described_bytes = 0;
    /// False if the bytes that are not described are known to be padding.
    bool has_other_members = true;
};

inline void mix(std::uint64_t& hash, std::uint64_t value) {
    hash = (hash + value + 1) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 29U;
}

template <typename T, bool = std::is_enum_v<T>>
struct NumberIn {
    using type = T;
};
template <typename T>
struct NumberIn<T, true> : std::underlying_type<T> {};

inline std::uint64_t byte_order() {
    const std::array<unsigned char, 8> bytes{1, 2, 3, 4, 5, 6, 7, 8};
    std::uint64_t order = 0;
    std::memcpy(&order, bytes.data(), bytes.size());
    return order;
}

/// Spoils `sample`. Without the compiler's help, any gap may hold a member.
template <typename T>
bool gaps_hold_members([[maybe_unused]] T& sample, const std::vector<bool>& is_described_byte) {
    std::vector<unsigned char> is_member(sizeof(T), 1);
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
    if constexpr (std::is_trivially_copyable_v<T>) {
        std::memset(static_cast<void*>(&sample), 0xFF, sizeof(T));
        __builtin_clear_padding(&sample);
        std::memcpy(is_member.data(), &sample, sizeof(T));
    }
#endif
#endif
    for (std::size_t at = 0; at < sizeof(T); ++at) {
        if (is_member[at] != 0 && !is_described_byte[at]) {
            return true;
        }
    }
    return false;
}

/// Throws Error if described members overlap, as those of a union do.
template <typename T>
Layout layout_of() {
    const auto sample = std::make_unique<T>();
    std::vector<bool> is_taken(sizeof(T));
    Layout layout;
    mix(layout.image, byte_order());
    mix(layout.image, sizeof(T));
    const auto add = [&](const auto& scalar) {
        using Limits = std::numeric_limits<typename NumberIn<std::decay_t<decltype(scalar)>>::type>;
        const auto offset = static_cast<std::size_t>(reinterpret_cast<const char*>(&scalar) -
                                                     reinterpret_cast<const char*>(sample.get()));
        for (auto at = offset; at < offset + sizeof scalar; ++at) {
            if (is_taken[at]) {
                throw Error("two described members share byte " + std::to_string(at));
            }
            is_taken[at] = true;
        }
        layout.described_bytes += sizeof scalar;
        mix(layout.signature, 2 * sizeof scalar + (Limits::is_integer ? 1 : 0));
        mix(layout.image, offset);
        mix(layout.image, Limits::digits);
    };
    for_each_scalar(*sample, add);
    layout.has_other_members = gaps_hold_members(*sample, is_taken);
    return layout;
}

}  // namespace foamscope::particles::detail
