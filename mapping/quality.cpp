#include "mapping/quality.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace foamscope::mapping {
namespace {

// What each link of the machine carries, times its length.
class Links {
public:
    explicit Links(const Machine& machine)
        : machine_(machine), upwards_(machine.levels.size(), std::vector<double>(machine.size())) {}

    void carry(std::uint32_t from, std::uint32_t to, double weight) {
        const auto top = machine_.level_between(from, to);
        for (std::size_t index = 0; index <= top; ++index) {
            const double load = weight * machine_.levels[index].distance;
            if (machine_.fabric && index + 1 == machine_.levels.size()) {
                cross_fabric(machine_.stations[from], machine_.stations[to], load);
                continue;
            }
            for (const auto slot : {from, to}) {
                const auto below = index == 0 ? slot : machine_.levels[index - 1].group[slot];
                add(upwards_[index][below], load);
            }
        }
    }

    [[nodiscard]] double most() const { return most_; }

private:
    void cross_fabric(std::uint32_t from, std::uint32_t to, double load) {
        const auto& fabric = *machine_.fabric;
        const auto path = fabric.route(from, to);
        for (std::size_t hop = 1; hop < path.size(); ++hop) {
            const auto [low, high] = std::minmax(path[hop - 1], path[hop]);
            add(across_[std::uint64_t{low} << 32U | high], load * fabric.distance(low, high));
        }
    }

    void add(double& link, double load) { most_ = std::max(most_, link += load); }

    const Machine& machine_;
    std::vector<std::vector<double>> upwards_;
    std::unordered_map<std::uint64_t, double> across_;
    double most_ = 0;
};

}  // namespace

double cost_of(const Graph& traffic, const Machine& machine, const Placement& placement) {
    double cost = 0;
    for (std::uint32_t rank = 0; rank < traffic.size(); ++rank) {
        for (const auto& arc : traffic.arcs(rank)) {
            if (rank < arc.to) {
                cost += arc.weight * machine.distance(placement[rank], placement[arc.to]);
            }
        }
    }
    return cost;
}

double load_balance_of(const Graph& traffic, const Machine& machine, const Placement& placement) {
    std::vector<double> loads(machine.size());
    for (std::uint32_t rank = 0; rank < traffic.size(); ++rank) {
        loads[placement[rank]] += traffic.loads()[rank];
    }
    const double most = std::ranges::max(loads);
    const double sum = std::accumulate(loads.begin(), loads.end(), 0.0);
    return most > 0 ? std::min(1.0, sum / std::min(traffic.size(), machine.size()) / most) : 1;
}

Quality quality_of(const Graph& traffic, const Machine& machine, const Placement& placement) {
    Quality quality{.cost = cost_of(traffic, machine, placement),
                    .cut = std::vector<double>(machine.levels.size()),
                    .load_balance = load_balance_of(traffic, machine, placement)};
    Links links(machine);
    for (const auto& edge : traffic.edges()) {
        const auto from = placement[edge.from];
        const auto to = placement[edge.to];
        quality.volume += edge.weight;
        if (from != to) {
            const double distance = machine.distance(from, to);
            quality.cut[machine.level_between(from, to)] += edge.weight;
            quality.max_dilation = std::max(quality.max_dilation, distance);
            quality.mean_dilation += distance;
            links.carry(from, to, edge.weight);
        }
    }
    quality.mean_dilation /= static_cast<double>(std::max<std::size_t>(traffic.edge_count(), 1));
    quality.congestion = links.most();
    return quality;
}

}  // namespace foamscope::mapping
