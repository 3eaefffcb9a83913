#include "mapping/strategies/anneal.h"

#include <algorithm>

#include "mapping/strategies/overflow.h"

namespace foamscope::mapping {
namespace {

// Full parts would allow no single move. So a part may pass its limit, and pays for that as in an
// augmented Lagrangian: a spring, and a pressure that builds up while the part stays too full.
class Annealer {
public:
    Annealer(const Piece& piece, Limits limits, Parts& parts)
        : piece_(piece),
          parts_(parts),
          vertices_(piece.size()),
          parts_state_(limits.size()),
          load_unit_(static_cast<float>(piece.size()) / static_cast<float>(piece.load())) {
        const auto loads = loads_of(piece, parts, limits.size());
        for (std::size_t part = 0; part < limits.size(); ++part) {
            parts_state_[part].excess = static_cast<float>(loads[part] - limits[part]) * load_unit_;
        }
        for (std::uint32_t vertex = 0; vertex < piece.size(); ++vertex) {
            for (const auto& link : piece.links(vertex)) {
                auto& state = vertices_[vertex];
                (parts[link.to] == parts[vertex] ? state.inside : state.outside) += link.weight;
            }
        }
    }

    void sweep(float temperature, float stiffness, Random& shared) {
        auto random = shared;
        for (std::uint32_t vertex = 0; vertex < piece_.size(); ++vertex) {
            const auto state = vertices_[vertex];
            if (state.outside == 0 && state.inside > 0) {
                continue;
            }
            const auto bits = random.bits();
            const auto links = piece_.links(vertex);
            const auto to = links.empty() ? Random::below(parts_state_.size(), bits)
                                          : parts_[links[Random::below(links.size(), bits)].to];
            const auto from = parts_[vertex];
            const float load = static_cast<float>(piece_.loads[vertex]) * load_unit_;
            const float allowed = temperature * Random::exponential(bits) -
                                  price(to, load, stiffness) - price(from, -load, stiffness) -
                                  static_cast<float>(state.inside);
            if (to == from || allowed + static_cast<float>(state.outside) < 0) {
                continue;
            }
            std::int32_t joined = 0;
            for (const auto& link : links) {
                joined += parts_[link.to] == to ? link.weight : 0;
            }
            if (allowed + static_cast<float>(joined) >= 0) {
                move(vertex, to, load, joined);
            }
        }
        shared = random;
        for (auto& part : parts_state_) {
            part.pressure = std::max(part.pressure + stiffness * part.excess / 5, 0.0F);
        }
    }

private:
    struct Vertex {
        std::int32_t inside = 0;  // The weight of its edges within its part.
        std::int32_t outside = 0;
    };
    struct Part {
        float excess = 0;  // In mean loads.
        float pressure = 0;
    };

    [[nodiscard]] float price(std::uint32_t part, float load, float stiffness) const {
        const auto& state = parts_state_[part];
        return load * std::max(state.pressure + stiffness * (state.excess + load / 2), 0.0F);
    }

    void move(std::uint32_t vertex, std::uint32_t to, float load, std::int32_t joined) {
        const auto from = parts_[vertex];
        for (const auto& link : piece_.links(vertex)) {
            const auto part = parts_[link.to];
            const auto gained = link.weight * ((part == to ? 1 : 0) - (part == from ? 1 : 0));
            vertices_[link.to].inside += gained;
            vertices_[link.to].outside -= gained;
        }
        auto& state = vertices_[vertex];
        state = {joined, state.inside + state.outside - joined};
        parts_[vertex] = to;
        parts_state_[from].excess -= load;
        parts_state_[to].excess += load;
    }

    const Piece& piece_;
    Parts& parts_;
    std::vector<Vertex> vertices_;
    std::vector<Part> parts_state_;
    float load_unit_;
};

// The weight of the edge that a random unit of traffic crosses.
double typical_weight(const Piece& piece) {
    double sum = 0;
    double squares = 0;
    for (const auto& link : piece.all_links) {
        sum += link.weight;
        squares += static_cast<double>(link.weight) * link.weight;
    }
    return sum > 0 ? squares / sum : 1;
}

}  // namespace

void anneal(const Piece& piece, Limits limits, Parts& parts, const Cooling& cooling,
            Random& random) {
    const double unit = typical_weight(piece);
    Annealer annealer(piece, limits, parts);
    // A large part's size may wander further. The spring stiffens towards the end.
    const double soft = 0.8 * std::sqrt(static_cast<double>(limits.size()) / piece.size());
    for (std::uint64_t sweep = 1; sweep <= cooling.sweeps; ++sweep) {
        const double done = static_cast<double>(sweep) / static_cast<double>(cooling.sweeps);
        const double temperature = cooling.hot * std::pow(cooling.cold / cooling.hot, done);
        const double stiffness = soft * (1 + 3 * done * done * done);
        annealer.sweep(static_cast<float>(temperature * unit), static_cast<float>(stiffness * unit),
                       random);
    }
    if (piece.has_unit_loads()) {
        drain_overflow(piece, limits, parts);
    }
}

}  // namespace foamscope::mapping
