#include "comm/topology/layout.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>

namespace foamscope::topology {
namespace {

using mapping::Core;

constexpr std::array core_parts{&Core::socket, &Core::memory, &Core::cache};

// A rank's place on its host. Sorted, these walk the host's tree, so the ranks of each part are
// together, and after those whose binding is wider.
struct Seat {
    Core core;                ///< Its index is the first of the smallest part that holds the rank.
    std::uint32_t width = 1;  ///< That part's cores; 1 if every kind of part holds it.
    std::uint32_t rank = 0;

    bool operator<(const Seat& other) const {
        return std::tie(core.index, other.width, rank) <
               std::tie(other.core.index, width, other.rank);
    }
};

class Seating {
public:
    explicit Seating(const std::vector<Core>& cores) {
        for (const auto& core : cores) {
            for (const auto cpu : core.cpus) {
                core_of_cpu_[cpu] = &core;
            }
            for (std::size_t kind = 0; kind < core_parts.size(); ++kind) {
                const auto number = core.*core_parts[kind];
                ++parts_[kind].try_emplace(number, Part{core.index}).first->second.width;
                unused_number_ = std::max(unused_number_, number + 1);
            }
        }
    }

    Seat seat_of(std::uint32_t rank, const std::vector<std::uint32_t>& cpus) {
        const auto cores = cores_of(cpus);
        Seat seat{{}, UINT32_MAX, rank};
        bool all_hold = true;
        for (std::size_t kind = 0; kind < core_parts.size(); ++kind) {
            const auto member = core_parts[kind];
            const auto is_with_first = [&](auto* core) {
                return core->*member == cores[0]->*member;
            };
            if (cores.empty() || !std::all_of(cores.begin(), cores.end(), is_with_first)) {
                seat.core.*member = unused_number_++;
                all_hold = false;
                continue;
            }
            seat.core.*member = cores[0]->*member;
            if (const auto part = parts_[kind][seat.core.*member]; part.width < seat.width) {
                seat.core.index = part.first_core;
                seat.width = part.width;
            }
        }
        if (all_hold) {
            seat.core.index = cores[0]->index;
            seat.width = 1;
        }
        return seat;
    }

private:
    struct Part {
        std::uint32_t first_core = 0;
        std::uint32_t width = 0;
    };

    // None if any processor is unknown, since that may be anywhere.
    [[nodiscard]] std::vector<const Core*> cores_of(const std::vector<std::uint32_t>& cpus) const {
        std::vector<const Core*> cores;
        for (const auto cpu : cpus) {
            const auto found = core_of_cpu_.find(cpu);
            if (found == core_of_cpu_.end()) {
                return {};
            }
            cores.push_back(found->second);
        }
        return cores;
    }

    std::unordered_map<std::uint32_t, const Core*> core_of_cpu_;
    std::array<std::map<std::uint32_t, Part>, core_parts.size()> parts_;
    std::uint32_t unused_number_ = 0;
};

}  // namespace

Layout layout_of(std::span<const Whereabouts> ranks, const std::vector<mapping::Host>& hosts,
                 const mapping::Switches& switches) {
    std::unordered_map<std::string_view, std::vector<std::uint32_t>> ranks_of_host;
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
        ranks_of_host[ranks[rank].host].push_back(rank);
    }
    std::vector<mapping::Host> occupied;
    std::vector<std::vector<Seat>> seats(hosts.size());
    for (const auto& host : hosts) {
        auto& taken = seats[occupied.size()];
        Seating seating(host.cores);
        for (const auto rank : ranks_of_host[host.name]) {
            taken.push_back(seating.seat_of(rank, ranks[rank].cpus));
        }
        std::sort(taken.begin(), taken.end());
        occupied.push_back({host.name, {}});
        for (const auto& seat : taken) {
            occupied.back().cores.push_back(seat.core);
        }
    }
    Layout layout{mapping::machine_of(occupied, switches), mapping::Placement(ranks.size())};
    std::vector<std::size_t> next(hosts.size());
    for (std::uint32_t slot = 0; slot < layout.machine.size(); ++slot) {
        const auto host = layout.machine.slots[slot].host;
        layout.placement[seats[host][next[host]++].rank] = slot;
    }
    return layout;
}

Layout part_of(const Layout& whole, std::span<const int> ranks) {
    mapping::Placement placement;
    for (const int rank : ranks) {
        placement.push_back(whole.placement[static_cast<std::size_t>(rank)]);
    }
    auto slots = placement;
    std::sort(slots.begin(), slots.end());
    for (auto& slot : placement) {
        slot = static_cast<std::uint32_t>(std::lower_bound(slots.begin(), slots.end(), slot) -
                                          slots.begin());
    }
    return {mapping::restricted(whole.machine, slots), std::move(placement)};
}

}  // namespace foamscope::topology
