// Greedy graph growing.
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "mapping/strategies/splitters.h"

namespace foamscope::mapping {
namespace {

class Growth {
public:
    Growth(const Piece& piece, std::uint32_t last, std::uint32_t start)
        : parts(piece.size(), last),
          piece_(piece),
          last_(last),
          gains_(piece.size()),
          next_(start) {}

    // Returns the load that the part got.
    std::int64_t grow(std::uint32_t part, std::int64_t limit) {
        std::int64_t held = 0;
        while (taken_ < piece_.size()) {
            const auto vertex = best_vertex();
            if (held > 0 && held + piece_.loads[vertex] / 2 >= limit) {
                break;
            }
            if (held == 0) {
                // The previous part's front has only given this one its first vertex.
                front_ = {};
            }
            held += piece_.loads[vertex];
            take(vertex, part);
        }
        return held;
    }

    Parts parts;

private:
    std::uint32_t best_vertex() {
        for (; !front_.empty(); front_.pop()) {
            const auto [gain, age, vertex] = front_.top();
            if (parts[vertex] == last_ && gain == gains_[vertex].second) {
                return vertex;
            }
        }
        // In a piece's order, the first free vertex lies beside those that are taken.
        while (parts[next_] != last_) {
            next_ = (next_ + 1) % piece_.size();
        }
        return next_;
    }

    void take(std::uint32_t vertex, std::uint32_t part) {
        parts[vertex] = part;
        ++taken_;
        for (const auto& link : piece_.links(vertex)) {
            if (parts[link.to] != last_) {
                continue;
            }
            auto& [counted_for, gain] = gains_[link.to];
            if (std::exchange(counted_for, part + 1) != part + 1) {
                gain = -link.weight;
                for (const auto& further : piece_.links(link.to)) {
                    gain -= parts[further.to] == last_ ? further.weight : 0;
                }
            }
            gain += 2 * std::int64_t{link.weight};
            front_.emplace(gain, piece_.size() - taken_, link.to);
        }
    }

    const Piece& piece_;
    std::uint32_t last_;  // The last part is what the others leave.
    std::vector<std::pair<std::uint32_t, std::int64_t>> gains_;
    std::priority_queue<std::tuple<std::int64_t, std::uint32_t, std::uint32_t>> front_;
    std::uint32_t next_;
    std::uint32_t taken_ = 0;
};

}  // namespace

Parts split_by_growing(const Split& split) {
    const auto& piece = split.piece;
    const auto last = static_cast<std::uint32_t>(split.limits.size() - 1);
    Growth growth(piece, last, Random(split.random).below(piece.size()));
    const bool is_exact = piece.has_unit_loads();
    auto load = piece.load();
    auto room = std::accumulate(split.limits.begin(), split.limits.end(), std::int64_t{0});
    for (std::uint32_t part = 0; part < last; ++part) {
        const auto limit = split.limits[part];
        load -= growth.grow(part, is_exact ? limit : limit * load / room);
        room -= limit;
    }
    return std::move(growth.parts);
}

Placement place_greedy(const Problem& problem) {
    return descend(problem, Shares(problem), split_by_growing);
}

}  // namespace foamscope::mapping
