#include "analysis/view/graph.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/render/words.h"
#include "analysis/view/table_builder.h"

namespace foamscope::analysis::view {
namespace {

constexpr double pi = std::numbers::pi;
// More than these go on a disc, which is smaller than their ring.
constexpr std::size_t most_on_a_ring = 24;

double radius_of_cluster(std::size_t count) {
    const auto size = static_cast<double>(count);
    if (count > most_on_a_ring) {
        return 0.6 * std::sqrt(size);
    }
    return count > 1 ? 0.5 / std::sin(pi / size) : 0;
}

// Neighbours are about 1 apart. Unlike on a grid, few links pass through a third rank.
Point place_in_cluster(std::size_t index, std::size_t count) {
    const auto number = static_cast<double>(index);
    const auto size = static_cast<double>(count);
    const bool is_ring = count <= most_on_a_ring;
    const double angle = pi - 2 * pi * number / (is_ring ? size : 1 + std::numbers::phi);
    const double radius =
        radius_of_cluster(count) * (is_ring ? 1 : std::sqrt((number + 0.5) / size));
    return {radius * std::cos(angle), radius * std::sin(angle), 0};
}

std::vector<Point> laid_out_by_host(const Hosts& hosts) {
    std::vector<std::size_t> sizes(hosts.names.size());
    for (const auto host : hosts.of_rank) {
        ++sizes[static_cast<std::size_t>(host)];
    }
    const double spacing =
        sizes.empty() ? 0 : 2.6 * radius_of_cluster(std::ranges::max(sizes)) + 1.5;
    std::vector<std::size_t> placed(sizes.size());
    std::vector<Point> centres;
    for (const auto number : hosts.of_rank) {
        const auto host = static_cast<std::size_t>(number);
        const auto outer = place_in_cluster(host, sizes.size());
        const auto inner = place_in_cluster(placed[host]++, sizes[host]);
        // The ranks' ring is turned, or two hosts of two ranks would lie on one line.
        const bool is_turned = sizes.size() > 1;
        centres.push_back({spacing * outer[0] + (is_turned ? inner[1] : inner[0]),
                           spacing * outer[1] + (is_turned ? -inner[0] : inner[1]), 0});
    }
    return centres;
}

void widen(std::optional<Box>& box, const Box& more) {
    auto wider = box.value_or(more);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        wider.min[axis] = std::min(wider.min[axis], more.min[axis]);
        wider.max[axis] = std::max(wider.max[axis], more.max[axis]);
    }
    box = wider;
}

// The mean over the rank's regions, weighted by their cells.
std::optional<Point> centre_of(std::size_t rank, const Regions& regions, std::optional<Box>& all) {
    double cells = 0;
    Point centre{};
    for (const auto& [name, subdomains] : regions) {
        if (const auto& part = subdomains[rank]; part && part->cells > 0) {
            const auto weight = static_cast<double>(part->cells);
            cells += weight;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                centre[axis] += (part->centre[axis] - centre[axis]) * (weight / cells);
            }
            widen(all, part->bounds);
        }
    }
    return cells > 0 ? std::optional(centre) : std::nullopt;
}

// Ranks without cells or without geometry go in a row below the mesh. Empty if all are such.
std::vector<Point> placed_on_the_mesh(std::size_t ranks, const Regions& regions) {
    std::optional<Box> all;
    std::vector<Point> centres;
    std::vector<std::size_t> homeless;
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        const auto centre = centre_of(rank, regions, all);
        centres.push_back(centre.value_or(Point{}));
        if (!centre) {
            homeless.push_back(rank);
        }
    }
    if (!all) {
        return {};
    }
    const auto [min, max] = *all;
    const double size = std::hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
    double place = 0.5;
    for (const auto rank : homeless) {
        centres[rank] = {min[0] + size * place++ / static_cast<double>(homeless.size()),
                         min[1] - 0.15 * size, (min[2] + max[2]) / 2};
    }
    return centres;
}

struct Link {
    double bytes = 0;
    double messages = 0;
    std::array<double, 2> waits_s{};
};

using Links = std::map<std::pair<std::uint32_t, std::uint32_t>, Link>;

void add_messages(const Profile& profile, Links& links) {
    const auto by_world_rank = ranks_by_world_rank(profile);
    for (const auto& [number, rank] : profile.ranks) {
        for (const auto& [world_rank, sent] : rank.peers) {
            const auto peer = by_world_rank.find(world_rank);
            if (peer != by_world_rank.end() && peer->second != number) {
                auto& link = links[std::minmax(number, peer->second)];
                link.bytes += static_cast<double>(sent.bytes);
                link.messages += static_cast<double>(sent.messages);
            }
        }
    }
}

void add_waits(const Waits& waits, Links& links) {
    for (const auto& [number, rank] : waits.ranks) {
        for (const auto& [culprit, time_s] : rank.culprits) {
            if (culprit != number) {
                links[std::minmax(number, culprit)].waits_s[number < culprit ? 0 : 1] += time_s;
            }
        }
    }
}

Table links_of(const Diagnosis& diagnosis, const Hosts& hosts) {
    const auto& waits = diagnosis.waits;
    Links links;
    add_messages(diagnosis.profile, links);
    if (waits) {
        add_waits(*waits, links);
    }
    const auto host = [&](std::uint32_t rank) { return hosts.of_rank.at(rank); };
    const auto waited_s = [&](const auto& link, std::size_t side) {
        const auto rank = side == 0 ? link.first.first : link.first.second;
        return waits && waits->ranks.contains(rank) ? link.second.waits_s[side] : not_measured;
    };
    TableBuilder table(links);
    table.integers("rank_a", [](const auto& link) { return link.first.first; });
    table.integers("rank_b", [](const auto& link) { return link.first.second; });
    table.integers("between_hosts", [&](const auto& link) {
        return host(link.first.first) != host(link.first.second);
    });
    table.reals("bytes", [](const auto& link) { return link.second.bytes; });
    table.reals("messages", [](const auto& link) { return link.second.messages; });
    table.reals("wait_s", [&](const auto& link) { return waited_s(link, 0) + waited_s(link, 1); });
    table.reals("a_waits_s", [&](const auto& link) { return waited_s(link, 0); });
    table.reals("b_waits_s", [&](const auto& link) { return waited_s(link, 1); });
    return std::move(table.columns);
}

}  // namespace

Hosts hosts_of(const Profile& profile) {
    Hosts hosts;
    std::map<std::string, std::int64_t> numbers;
    for (std::uint32_t rank = 0; rank < profile.rank_count; ++rank) {
        const auto found = profile.traced_ranks.find(rank);
        const bool is_known = found != profile.traced_ranks.end() && !found->second.host.empty();
        const auto [entry, is_new] =
            numbers.try_emplace(is_known ? found->second.host : "", std::ssize(numbers));
        if (is_new) {
            // The ranks' table repeats it for each rank. No real name is as long.
            hosts.names.push_back(is_known ? printable(entry->first.substr(0, 255)) : "unknown");
        }
        hosts.of_rank.push_back(entry->second);
    }
    return hosts;
}

Graph graph_of(const Diagnosis& diagnosis, const Hosts& hosts, const Regions& regions) {
    auto centres = placed_on_the_mesh(hosts.of_rank.size(), regions);
    const bool is_on_the_mesh = !centres.empty();
    return {is_on_the_mesh ? std::move(centres) : laid_out_by_host(hosts), is_on_the_mesh,
            links_of(diagnosis, hosts)};
}

}  // namespace foamscope::analysis::view
