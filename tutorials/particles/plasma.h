// The physics, which knows nothing of MPI: ions in a tube of radius 1 along x, in a magnetic field
// along that axis. Neither the field, the wall nor a collision changes the total energy.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

using Vector = std::array<double, 3>;

struct Ion {
    Vector position;
    Vector velocity;
    double mass;
    int charge;
    std::int64_t id;
};

/// The tube is cut along its axis into cells of length 1.
inline constexpr int cells = 32;
/// To jump over a cell, an ion would need 20 times the thermal speed.
inline constexpr double time_step = 0.05;
inline constexpr double magnetic_field = 2;
inline constexpr double collision_chance = 0.1;

inline int cell_of(const Ion& ion) {
    return std::min(static_cast<int>(ion.position[0]), cells - 1);
}

inline double dot(const Vector& a, const Vector& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// SplitMix64. Each ion has its own stream in each step, so the results do not
/// depend on the number of ranks.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) { state_ = bits(); }

    std::uint64_t bits() {
        auto value = state_ += 0x9E3779B97F4A7C15U;
        value = (value ^ value >> 30U) * 0xBF58476D1CE4E5B9U;
        value = (value ^ value >> 27U) * 0x94D049BB133111EBU;
        return value ^ value >> 31U;
    }

    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

    Vector direction() {
        const double along = 2 * uniform() - 1;
        const double across = std::sqrt(1 - along * along);
        const double angle = 2 * std::acos(-1.0) * uniform();
        return {along, across * std::cos(angle), across * std::sin(angle)};
    }

private:
    std::uint64_t state_;
};

/// A proton, an alpha particle or a negative hydrogen ion, with an energy of 3/2.
inline Ion make_ion(std::int64_t id) {
    Random random(static_cast<std::uint64_t>(id));
    const int charge = std::array{1, 2, -1}[random.bits() % 3];
    Ion ion{random.direction(), random.direction(), charge == 2 ? 4.0 : 1.0, charge, id};
    ion.position[0] = cells * random.uniform();
    for (double& component : ion.velocity) {
        component *= std::sqrt(3 / ion.mass);
    }
    return ion;
}

/// Flies across the tube for one step, and is mirrored wherever it meets the wall.
inline int fly_across(double& y, double& z, double& v, double& w) {
    int bounces = 0;
    double left = time_step;
    const auto is_beyond_wall = [](double a, double b) { return a * a + b * b > 1; };
    // An ion that grazes the wall would bounce without end.
    for (; is_beyond_wall(y + v * left, z + w * left); ++bounces) {
        const double speed2 = v * v + w * w;
        if (bounces == 100 || speed2 == 0) {
            return bounces;
        }
        const double outward = y * v + z * w;
        const double room = std::max(1 - y * y - z * z, 0.0);
        const double until = (std::sqrt(outward * outward + speed2 * room) - outward) / speed2;
        y += v * until;
        z += w * until;
        left -= until;
        const double push = 2 * (y * v + z * w) / (y * y + z * z);
        v -= push * y;
        w -= push * z;
    }
    y += v * left;
    z += w * left;
    return bounces;
}

/// One step: Boris's rotation in the field, and then free flight. Returns the bounces.
inline int advance(Ion& ion) {
    auto& [x, y, z] = ion.position;
    auto& [u, v, w] = ion.velocity;
    const double tangent = ion.charge * magnetic_field * time_step / (2 * ion.mass);
    const double sine = 2 * tangent / (1 + tangent * tangent);
    const double v_half = v + w * tangent;
    w -= v_half * sine;
    v = v_half + w * tangent;

    x += u * time_step;
    x -= cells * std::floor(x / cells);  // The ends are cyclic.
    return fly_across(y, z, v, w);
}

/// Hard spheres: the relative velocity keeps its size, and turns in a random direction.
inline void collide(Ion& a, Ion& b, Random& random) {
    Vector relative{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        relative[axis] = a.velocity[axis] - b.velocity[axis];
    }
    const double speed = std::sqrt(dot(relative, relative));
    const auto direction = random.direction();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double change = (speed * direction[axis] - relative[axis]) / (a.mass + b.mass);
        a.velocity[axis] += b.mass * change;
        b.velocity[axis] -= a.mass * change;
    }
}

/// Collides random pairs within each cell. Returns how many.
inline std::int64_t collide_in_cells(std::vector<Ion>& ions, std::int64_t step) {
    std::array<std::vector<std::pair<std::uint64_t, Ion*>>, cells> chosen;
    for (auto& ion : ions) {
        Random random(static_cast<std::uint64_t>((step + 1) << 32U | ion.id));
        if (random.uniform() < collision_chance) {
            chosen[static_cast<std::size_t>(cell_of(ion))].emplace_back(random.bits(), &ion);
        }
    }
    std::int64_t collisions = 0;
    for (auto& lots : chosen) {
        std::sort(lots.begin(), lots.end());
        for (std::size_t second = 1; second < lots.size(); second += 2, ++collisions) {
            Random random(lots[second].first);
            collide(*lots[second - 1].second, *lots[second].second, random);
        }
    }
    return collisions;
}
