// The names of the calls, back-ends and settings. No MPI, and nothing to link.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace foamscope::collectives {

enum class Call : std::uint8_t { bcast, reduce, allreduce, barrier };
enum class Backend : std::uint8_t { native, binomial, two_level, multilevel };
enum class Mode : std::uint8_t { off, binomial, two_level, tree, automatic };

inline constexpr std::array all_calls{Call::bcast, Call::reduce, Call::allreduce, Call::barrier};
inline constexpr std::array all_backends{Backend::native, Backend::binomial, Backend::two_level,
                                         Backend::multilevel};

constexpr std::string_view name_of(Call call) {
    constexpr std::array names{"MPI_Bcast", "MPI_Reduce", "MPI_Allreduce", "MPI_Barrier"};
    return names[static_cast<std::size_t>(call)];
}

constexpr std::string_view name_of(Backend backend) {
    constexpr std::array names{"native", "binomial", "two-level", "multilevel"};
    return names[static_cast<std::size_t>(backend)];
}

constexpr std::string_view name_of(Mode mode) {
    constexpr std::array names{"off", "binomial", "two-level", "tree", "auto"};
    return names[static_cast<std::size_t>(mode)];
}

/// What serves the calls in a mode; for `auto`, its first candidate.
constexpr Backend backend_of(Mode mode) {
    constexpr std::array backends{Backend::native, Backend::binomial, Backend::two_level,
                                  Backend::multilevel, Backend::multilevel};
    return backends[static_cast<std::size_t>(mode)];
}

/// Takes what name_of() gives, and also "native" for off and "multilevel" for tree.
constexpr std::optional<Mode> mode_named(std::string_view name) {
    for (const auto mode :
         {Mode::off, Mode::binomial, Mode::two_level, Mode::tree, Mode::automatic}) {
        if (name == name_of(mode)) {
            return mode;
        }
    }
    if (name == name_of(Backend::native)) {
        return Mode::off;
    }
    if (name == name_of(Backend::multilevel)) {
        return Mode::tree;
    }
    return std::nullopt;
}

}  // namespace foamscope::collectives
