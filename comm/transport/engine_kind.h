// The names of the copy engines and of the transport's settings. No MPI, and nothing to link.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace foamscope::transport {

/// In the order of preference.
enum class EngineKind : std::uint8_t { kmod_map, kmod_copy, cma };
enum class Mode : std::uint8_t { native, cma, kmod, automatic };

inline constexpr std::array all_engines{EngineKind::kmod_map, EngineKind::kmod_copy,
                                        EngineKind::cma};
inline constexpr std::array all_modes{Mode::native, Mode::cma, Mode::kmod, Mode::automatic};

template <typename Value>
using ByEngine = std::array<Value, all_engines.size()>;

constexpr std::size_t index_of(EngineKind engine) { return static_cast<std::size_t>(engine); }

/// The size from which an engine is used, unless it is measured or set.
inline constexpr std::uint64_t default_min_bytes = std::uint64_t{64} << 10U;
/// As such a size: the engine is not used.
inline constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

constexpr std::string_view name_of(EngineKind engine) {
    constexpr std::array names{"kmod-map", "kmod-copy", "cma"};
    return names[index_of(engine)];
}

constexpr std::string_view name_of(Mode mode) {
    constexpr std::array names{"native", "cma", "kmod", "auto"};
    return names[static_cast<std::size_t>(mode)];
}

constexpr std::optional<Mode> mode_named(std::string_view name) {
    for (const auto mode : all_modes) {
        if (name == name_of(mode)) {
            return mode;
        }
    }
    return std::nullopt;
}

}  // namespace foamscope::transport
