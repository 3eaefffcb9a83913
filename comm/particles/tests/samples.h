// Structs of every shape that the library takes, and particles that tell where they came from.
#pragma once

#include <foamscope/particles.h>
#include <gmock/gmock.h>

#include <complex>
#include <cstdint>
#include <string>

enum class Species : std::uint8_t { electron, proton, alpha };

struct Vertex {
    float weight;
    double place[2];
    char mark;

    bool operator==(const Vertex&) const = default;
};

struct Labelled {
    std::int64_t id;

    bool operator==(const Labelled&) const = default;
};

/// Padding inside, at the end and in its parts, a base class, and members that are left out.
struct alignas(64) Grain : Labelled {
    int scratch = -7;
    Species species{};
    std::array<Vertex, 2> corners{};
    short grid[2][3]{};
    bool is_live = false;
    std::complex<float> phase;
    char16_t glyph = 0;
    const void* cell = nullptr;

    bool operator==(const Grain&) const = default;
};

/// Every member is described.
struct Mote {
    std::int64_t id;
    int charge;

    bool operator==(const Mote&) const = default;
};

/// Its `scratch` lies where Mote has padding.
struct Speck {
    std::int64_t id = 0;
    int charge = 0;
    int scratch = -7;

    bool operator==(const Speck&) const = default;
};

/// Not trivially copyable.
struct Noted {
    std::string note = "a text that is too long to be stored in place";
    std::int64_t id = 0;

    bool operator==(const Noted&) const = default;
};

template <>
struct foamscope::particles::Description<Vertex>
    : Members<&Vertex::weight, &Vertex::place, &Vertex::mark> {};
template <>
struct foamscope::particles::Description<Grain>
    : Members<&Grain::glyph, &Grain::id, &Grain::species, &Grain::corners, &Grain::grid,
              &Grain::is_live, &Grain::phase> {};
template <>
struct foamscope::particles::Description<Mote> : Members<&Mote::id, &Mote::charge> {};
template <>
struct foamscope::particles::Description<Speck> : Members<&Speck::id, &Speck::charge> {};
template <>
struct foamscope::particles::Description<Noted> : Members<&Noted::id> {};

/// The particle `id`, as its maker has it or, if `has_travelled`, as it must arrive.
template <typename T>
T sample(std::int64_t id, bool has_travelled = false) {
    T particle{};
    particle.id = id;
    const auto real = static_cast<float>(id);
    if constexpr (std::is_same_v<T, Grain>) {
        particle.species = static_cast<Species>(id % 3);
        particle.corners = {Vertex{real, {real / 3.0, -real}, 'a'}, {-1, {2, real / 7.0}, 'z'}};
        particle.grid[0][0] = particle.grid[1][2] = static_cast<short>(id % 999);
        particle.is_live = id % 2 == 1;
        particle.phase = {real, 1 - real};
        particle.glyph = u'\u03b1';
        particle.cell = has_travelled ? nullptr : "here";
    }
    if constexpr (requires { particle.charge; }) {
        particle.charge = static_cast<int>(id % 5) - 2;
    }
    if constexpr (requires { particle.scratch; }) {
        particle.scratch = has_travelled ? -7 : 99;
    }
    if constexpr (requires { particle.note; }) {
        particle.note += has_travelled ? "" : std::to_string(id);
    }
    return particle;
}

inline int own_rank = 0;
inline int world_size = 0;

inline auto throws_error(const std::string& text) {
    return testing::ThrowsMessage<foamscope::particles::Error>(testing::HasSubstr(text));
}
