// Scotch's mapper: a Machine is put in its terms.
#include "mapping/strategies/scotch.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "mapping/strategies/even_out.h"
#include "mapping/strategies/scotch_library.h"
#include "mapping/strategies/stations.h"

namespace foamscope::mapping {
namespace {

// Scotch adds up weights times distances, in 32 bits.
constexpr double scotch_weight_sum = 1U << 22U;

// Scotch's trees are regular, so each level is padded to its widest group.
std::optional<Target> tree_target(const Machine& machine, std::uint32_t first,
                                  std::uint32_t count) {
    Target target{.used = std::vector<std::uint32_t>(count)};
    std::vector<double> distances;
    std::vector<std::uint32_t> places(count);
    std::uint64_t width = 1;
    for (std::size_t level = 0; level < machine.levels.size(); ++level) {
        for (std::uint32_t index = 1; index < count; ++index) {
            const auto apart = machine.level_between(first + index - 1, first + index);
            places[index] = apart > level ? 0 : places[index - 1] + (apart == level ? 1 : 0);
            target.used[index] += static_cast<std::uint32_t>(places[index] * width);
        }
        if (const auto size = std::ranges::max(places) + 1; size > 1) {
            target.sizes.push_back(size);
            distances.push_back(machine.levels[level].distance);
            width *= size;
        }
        if (width > 16 * std::uint64_t{max_slots}) {
            return std::nullopt;
        }
    }
    const double longest = std::ranges::max(distances);
    std::int32_t last = 0;
    for (const double distance : distances) {
        const double share = longest > 0 ? distance / longest : 0;
        last = std::max(last + 1, static_cast<std::int32_t>(std::lround(share * 100)));
        target.distances.push_back(last);
    }
    return target;
}

// A piece whose origins are ranks goes onto the first of `count` slots.
bool map_onto_tree(const Machine& machine, const Piece& piece, std::uint32_t first,
                   std::uint32_t count, std::uint64_t seed, Placement& placement) {
    count = std::min(count, piece.size());
    std::optional<Parts> parts = Parts(piece.size());
    if (count > 1) {
        const auto target = tree_target(machine, first, count);
        parts = target ? scotch_mapping(piece, *target, seed) : std::nullopt;
    }
    for (std::uint32_t vertex = 0; parts && vertex < piece.size(); ++vertex) {
        placement[piece.origins[vertex]] = first + (*parts)[vertex];
    }
    return parts.has_value();
}

// Scotch would spread few ranks over all of a large machine.
std::vector<Station> nearest_stations(const Machine& machine, std::uint32_t ranks) {
    auto stations = stations_of(machine);
    std::ranges::stable_sort(stations, {}, [&](const Station& station) {
        return machine.fabric->distance(machine.stations[0], station.vertex);
    });
    std::size_t count = 0;
    for (std::uint32_t slots = 0; count < stations.size() && slots < ranks; ++count) {
        slots += stations[count].slots;
    }
    stations.resize(count);
    std::ranges::sort(stations, {}, &Station::vertex);
    return stations;
}

Target fabric_target(const Fabric& fabric, const std::vector<Station>& stations) {
    Target target;
    for (const auto& station : stations) {
        target.used.push_back(station.vertex);
    }
    // Scotch takes up to 5 axes.
    if (!fabric.sides().empty() && fabric.sides().size() <= 5 && have_equal_slots(stations)) {
        target.kind = fabric.wraps() ? Target::Kind::torus : Target::Kind::mesh;
        target.sizes = fabric.sides();
        return target;
    }
    target.kind = Target::Kind::graph;
    target.links = links_of(fabric);
    for (const auto& station : stations) {
        target.links.loads[station.vertex] = static_cast<std::int32_t>(station.slots);
    }
    return target;
}

bool map_onto_fabric(const Machine& machine, const Piece& whole, std::uint64_t seed,
                     Placement& placement) {
    const auto stations = nearest_stations(machine, whole.size());
    const auto parts = stations.size() == 1
                           ? Parts(whole.size())
                           : scotch_mapping(whole, fabric_target(*machine.fabric, stations), seed);
    if (!parts) {
        return false;
    }
    auto members = members_of(*parts, stations.size());
    for (std::size_t index = 0; index < stations.size(); ++index) {
        const auto& station = stations[index];
        if (!map_onto_tree(machine, ranks_of(whole, std::move(members[index])), station.first_slot,
                           station.slots, seed, placement)) {
            return false;
        }
    }
    return true;
}

}  // namespace

std::optional<Placement> map_by_scotch(const Problem& problem, const Shares& shares,
                                       std::uint64_t seed) {
    const auto& machine = problem.machine;
    const auto whole = whole_piece(problem.traffic, shares.loads, scotch_weight_sum);
    Placement placement(whole.size());
    const bool is_mapped =
        whole.size() == 0 ||
        (machine.fabric ? map_onto_fabric(machine, whole, seed, placement)
                        : map_onto_tree(machine, whole, 0, machine.size(), seed, placement));
    return is_mapped ? std::optional(even_out(problem, shares, std::move(placement)))
                     : std::nullopt;
}

Placement place_scotch(const Problem& problem) {
    auto placement = map_by_scotch(problem, Shares(problem), problem.seed);
    if (!placement) {
        throw std::runtime_error("Scotch could not map onto this machine; choose another strategy");
    }
    return std::move(*placement);
}

}  // namespace foamscope::mapping
