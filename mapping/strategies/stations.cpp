#include "mapping/strategies/stations.h"

#include "mapping/strategies/splitters.h"

namespace foamscope::mapping {

std::vector<Station> stations_of(const Machine& machine) {
    std::vector<Station> stations;
    for (std::uint32_t slot = 0; slot < machine.size(); ++slot) {
        if (slot == 0 || machine.stations[slot] != machine.stations[slot - 1]) {
            stations.push_back({machine.stations[slot], slot, 0});
        }
        ++stations.back().slots;
    }
    return stations;
}

bool have_equal_slots(const std::vector<Station>& stations) {
    return std::ranges::all_of(
        stations, [&](const auto& station) { return station.slots == stations[0].slots; });
}

Piece links_of(const Fabric& fabric) {
    double longest = fabric.sides().empty() ? 0 : 1;
    for (const auto& edge : fabric.links().edges()) {
        longest = std::max(longest, edge.weight);
    }
    Piece links;
    links.loads.assign(fabric.size(), 1);
    for (std::uint32_t vertex = 0; vertex < fabric.size(); ++vertex) {
        for (const auto& arc : fabric.links_at(vertex)) {
            const double length = std::max(arc.weight / longest * longest_link, 1.0);
            links.all_links.push_back({arc.to, static_cast<std::int32_t>(length)});
        }
        links.first.push_back(static_cast<std::uint32_t>(links.all_links.size()));
    }
    return links;
}

std::vector<std::uint32_t> places_along(const Fabric& fabric) {
    auto links = links_of(fabric);
    // The long links are the ones to cut.
    for (auto& link : links.all_links) {
        link.weight = longest_link / link.weight;
    }
    const std::vector<std::int64_t> one_each(fabric.size(), 1);
    return split_by_halving({links, one_each, 0, Random(1), 1}, 1);
}

}  // namespace foamscope::mapping
