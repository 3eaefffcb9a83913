#include "mapping/strategies/descent.h"

#include <algorithm>
#include <numeric>

#include "mapping/strategies/even_out.h"
#include "mapping/strategies/parallel.h"
#include "mapping/strategies/stations.h"

namespace foamscope::mapping {
namespace {

// Some ranks, which `piece.origins` names, and the group of slots that they go to.
struct Assignment {
    Piece piece;
    std::uint32_t first_slot = 0;
};

struct Child {
    std::uint32_t first_slot = 0;
    std::int64_t limit = 0;
    std::size_t place = 0;  // Children whose places are near are near in the machine.
};

std::vector<Child> children_of(const Machine& machine, const Shares& shares, std::uint32_t first,
                               std::size_t level) {
    std::vector<Child> children;
    const auto end = machine.group_around(first, level).second;
    for (auto slot = first; slot < end; ++slot) {
        if (slot == first || level == 0 ||
            machine.levels[level - 1].group[slot] != machine.levels[level - 1].group[slot - 1]) {
            children.push_back({slot, 0, children.size()});
        }
        children.back().limit += shares.limits[slot];
    }
    if (machine.fabric && level + 1 == machine.levels.size()) {
        const auto places = places_along(*machine.fabric);
        for (auto& child : children) {
            child.place = places[machine.stations[child.first_slot]];
        }
        std::ranges::sort(children, {}, &Child::place);
    }
    return children;
}

void keep_fewest(std::vector<Child>& children, std::int64_t load) {
    std::ranges::stable_sort(children, std::greater(), &Child::limit);
    std::size_t count = 0;
    while (load > 0) {
        load -= children[count++].limit;
    }
    children.resize(count);
    std::ranges::sort(children, {}, &Child::place);
}

// The levels above may have given a group more or less than its share.
void scale_to(std::vector<Child>& children, std::int64_t load) {
    std::int64_t room = 1;
    for (const auto& child : children) {
        room += child.limit;
    }
    for (auto& child : children) {
        child.limit = child.limit * (load + load / 200) / room + 1;
    }
}

}  // namespace

Placement descend(const Problem& problem, const Shares& shares, const Splitter& splitter) {
    const auto divide = [&](const Assignment& group, std::size_t level, unsigned threads) {
        const auto& piece = group.piece;
        auto children = children_of(problem.machine, shares, group.first_slot, level);
        (shares.is_weighted ? scale_to : keep_fewest)(children, piece.load());
        std::vector<std::int64_t> limits(children.size());
        std::ranges::transform(children, limits.begin(), &Child::limit);

        Parts parts(piece.size());
        const bool is_fabric = problem.machine.fabric && level + 1 == problem.machine.levels.size();
        if (children.size() >= piece.size() && !is_fabric) {
            std::iota(parts.begin(), parts.end(), 0);
        } else if (children.size() > 1) {
            const auto random = Random(problem.seed).branch(level).branch(group.first_slot);
            parts = splitter({piece, limits, level, random, threads});
        }
        std::vector<Assignment> below;
        below.reserve(children.size());
        auto members = members_of(parts, children.size());
        for (std::size_t part = 0; part < members.size(); ++part) {
            below.push_back({ranks_of(piece, std::move(members[part])), children[part].first_slot});
        }
        return below;
    };

    std::vector<Assignment> groups{{whole_piece(problem.traffic, shares.loads, 1U << 29U), 0}};
    for (auto level = problem.machine.levels.size(); level-- > 0;) {
        std::erase_if(groups, [](const auto& group) { return group.piece.size() == 0; });
        std::vector<std::vector<Assignment>> below(groups.size());
        for_each_task(groups.size(), problem.threads, [&](std::size_t index) {
            const auto threads = std::max<std::size_t>(problem.threads / groups.size(), 1);
            below[index] = divide(groups[index], level, static_cast<unsigned>(threads));
        });
        groups.clear();
        for (auto& some : below) {
            std::ranges::move(some, std::back_inserter(groups));
        }
    }
    Placement placement(problem.traffic.size());
    for (const auto& group : groups) {
        for (const auto rank : group.piece.origins) {
            placement[rank] = group.first_slot;
        }
    }
    return even_out(problem, shares, std::move(placement));
}

}  // namespace foamscope::mapping
