#include "comm/collectives/tree.h"

#include <algorithm>
#include <bit>

namespace foamscope::collectives {
namespace {

// The members of one group. The head is the one that holds the group's leader.
struct Circle {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t head;

    [[nodiscard]] std::uint32_t size() const { return end - begin; }
    [[nodiscard]] std::uint32_t middle() const { return begin + (size() + 1) / 2; }
    [[nodiscard]] std::uint32_t turn_of(std::uint32_t member) const {
        return (member + size() - head) % size();
    }
    [[nodiscard]] std::uint32_t at_turn(std::uint32_t turn) const {
        return begin + (head - begin + turn) % size();
    }
    void keep_half_with(std::uint32_t member) {
        const auto split = middle();
        (member < split ? end : begin) = split;
    }
};

// The member that holds `rank` at each tier, and last the one group of the top tier.
std::vector<std::uint32_t> path_of(const Hierarchy& hierarchy, std::uint32_t rank) {
    std::vector<std::uint32_t> path;
    path.reserve(hierarchy.tiers.size() + 1);
    path.push_back(hierarchy.positions[rank]);
    for (const auto& tier : hierarchy.tiers) {
        const auto after = std::ranges::upper_bound(tier.first, path.back());
        path.push_back(static_cast<std::uint32_t>(after - tier.first.begin() - 1));
    }
    return path;
}

class Climb {
public:
    Climb(const Hierarchy& hierarchy, std::uint32_t root, std::uint32_t rank)
        : hierarchy_(hierarchy),
          root_path_(path_of(hierarchy, root)),
          path_(path_of(hierarchy, rank)) {}

    Links links(Shape shape) && {
        const auto& tiers = hierarchy_.tiers;
        for (std::size_t tier = 0; tier < tiers.size() && !links_.parent; ++tier) {
            const auto pattern = tiers[tier].is_in_host ? shape.in_host : shape.between_hosts;
            if (shape.exchanges_at_top && tier + 1 == tiers.size()) {
                add_exchanges(tier);
            } else if (pattern == Pattern::binomial) {
                add_binomial(tier);
            } else if (pattern == Pattern::chain) {
                add_chain(tier);
                break;
            } else if (pattern == Pattern::wide) {
                add_ranges(tier, wide_fan_out);
            } else {
                add_ranges(tier, own_circle(tier).size() <= longest_narrow_line ? 1 : 2);
            }
        }
        return std::move(links_);
    }

private:
    [[nodiscard]] Circle circle_of(std::size_t tier, std::uint32_t group) const {
        const auto& first = hierarchy_.tiers[tier].first;
        const bool has_root = group == root_path_[tier + 1];
        return {first[group], first[group + 1], has_root ? root_path_[tier] : first[group]};
    }
    [[nodiscard]] Circle own_circle(std::size_t tier) const {
        return circle_of(tier, path_[tier + 1]);
    }

    [[nodiscard]] std::uint32_t leader_of(std::size_t tier, std::uint32_t member) const {
        for (; tier > 0; --tier) {
            member = circle_of(tier - 1, member).head;
        }
        return hierarchy_.ranks[member];
    }
    [[nodiscard]] Branch branch_to(std::size_t tier, std::uint32_t member) const {
        return {leader_of(tier, member), member < path_[tier]};
    }

    // A head hands the half of its range that it is not in to that half's first member.
    void add_binomial(std::size_t tier) {
        const auto own = path_[tier];
        const auto nearer = static_cast<std::ptrdiff_t>(links_.children.size());
        for (auto range = own_circle(tier); range.size() > 1; range.keep_half_with(own)) {
            const auto middle = range.middle();
            const auto other = range.head < middle ? middle : range.begin;
            if (own == range.head) {
                links_.children.push_back(branch_to(tier, other));
            } else if ((own < middle) == (other < middle)) {
                if (own == other) {
                    links_.parent = leader_of(tier, range.head);
                }
                range.head = other;
            }
        }
        std::reverse(links_.children.begin() + nearer, links_.children.end());
    }

    // The first of a range of turns hands on the rest, in equal ranges. Neighbours thus stay
    // together, which spares links that the hierarchy does not know of.
    void add_ranges(std::size_t tier, std::uint32_t fan_out) {
        const auto circle = own_circle(tier);
        const auto own = circle.turn_of(path_[tier]);
        std::uint32_t first = 0;
        std::uint32_t end = circle.size();
        const auto share = [&] { return (end - first - 1 + fan_out - 1) / fan_out; };
        while (first != own) {
            const auto width = share();
            const auto child = own - (own - first - 1) % width;
            if (child == own) {
                links_.parent = leader_of(tier, circle.at_turn(first));
            }
            first = child;
            end = std::min(end, child + width);
        }
        for (auto child = own + 1; child < end; child += share()) {
            links_.children.push_back(branch_to(tier, circle.at_turn(child)));
        }
    }

    // The last host of one group feeds the first of the next. The members of `base` are hosts.
    void add_chain(std::size_t base) {
        bool has_next = false;
        for (auto tier = base; tier < hierarchy_.tiers.size(); ++tier) {
            const auto circle = own_circle(tier);
            const auto turn = circle.turn_of(path_[tier]);
            if (!has_next && turn + 1 < circle.size()) {
                links_.children.push_back(branch_to(tier, circle.at_turn(turn + 1)));
                has_next = true;
            }
            if (!links_.parent && turn > 0) {
                auto last = circle.at_turn(turn - 1);
                for (auto below = tier; below > base; --below) {
                    const auto inner = circle_of(below - 1, last);
                    last = inner.at_turn(inner.size() - 1);
                }
                links_.parent = leader_of(base, last);
            }
        }
    }

    // The left half may have one member more, whom the right half's first serves as well.
    void add_exchanges(std::size_t tier) {
        const auto own = path_[tier];
        auto range = own_circle(tier);
        auto step = static_cast<std::uint32_t>(std::bit_width(range.size() - 1));
        for (; range.size() > 1; range.keep_half_with(own)) {
            const auto middle = range.middle();
            const auto left = middle - range.begin;
            const bool is_odd = range.size() % 2 != 0;
            const bool is_unpaired = is_odd && own + 1 == middle;
            const auto partner = own < middle ? own + left : own - left;
            Exchange exchange{--step, branch_to(tier, is_unpaired ? middle : partner), {}};
            if (!is_unpaired) {
                exchange.targets.push_back(exchange.source.rank);
            }
            if (is_odd && own == middle) {
                exchange.targets.push_back(leader_of(tier, middle - 1));
            }
            links_.exchanges.push_back(std::move(exchange));
        }
        std::ranges::reverse(links_.exchanges);
    }

    const Hierarchy& hierarchy_;
    std::vector<std::uint32_t> root_path_;
    std::vector<std::uint32_t> path_;
    Links links_;
};

}  // namespace

Links links_of(const Hierarchy& hierarchy, Shape shape, std::uint32_t root, std::uint32_t rank) {
    return Climb(hierarchy, root, rank).links(shape);
}

std::uint32_t depth_of(const Hierarchy& hierarchy, Shape shape, std::uint32_t root,
                       std::uint32_t rank) {
    std::uint32_t depth = 0;
    while (const auto parent = links_of(hierarchy, shape, root, rank).parent) {
        rank = *parent;
        ++depth;
    }
    return depth;
}

Pattern pattern_for(std::uint32_t hosts, std::uint64_t segments) {
    if (hosts <= 2 || segments <= 1) {
        return Pattern::binomial;
    }
    // In times that a segment takes on a link. A parent pays for each of its children.
    const auto steps = static_cast<std::uint64_t>(std::bit_width(hosts - 1));
    const auto binomial = steps * segments;
    const auto narrow = 2 * (segments + steps);
    const auto chain = segments + hosts - 2;
    if (binomial <= std::min(narrow, chain)) {
        return Pattern::binomial;
    }
    return chain <= narrow ? Pattern::chain : Pattern::narrow;
}

}  // namespace foamscope::collectives
