#include "mapping/strategies/strategies.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "mapping/quality.h"
#include "mapping/strategies/random.h"

namespace foamscope::mapping {
namespace {

using Counts = std::vector<std::uint32_t>;
using testing::ElementsAre;

Machine tree(const Counts& sizes, const std::vector<double>& distances) {
    return regular_machine(sizes, distances);
}

Machine on_fabric(Fabric fabric, std::uint32_t slots_each) {
    auto machine = tree({slots_each, fabric.size()}, {0.25, 1});
    machine.stations = machine.levels[0].group;
    machine.fabric = std::make_shared<Fabric>(std::move(fabric));
    return machine;
}

Counts shuffled(std::uint32_t size, Random& random) {
    Counts order(size);
    std::iota(order.begin(), order.end(), 0);
    for (auto left = size; left > 1; --left) {
        std::swap(order[left - 1], order[random.below(left)]);
    }
    return order;
}

Graph shuffled_grid(const Counts& sides, std::vector<double> loads = {}) {
    const auto size = std::accumulate(sides.begin(), sides.end(), 1U, std::multiplies());
    Random random(7);
    const auto names = shuffled(size, random);
    std::vector<Edge> edges;
    std::uint32_t stride = 1;
    for (const auto side : sides) {
        for (std::uint32_t vertex = 0; vertex < size; ++vertex) {
            if (vertex / stride % side + 1 < side) {
                edges.push_back({names[vertex], names[vertex + stride]});
            }
        }
        stride *= side;
    }
    return {size, edges, std::move(loads)};
}

// From none to many, of weights that are whole, tiny or huge.
std::vector<Edge> random_edges(std::uint32_t size, Random& random) {
    const double unit = std::array{1.0, 1e-9, 1e20}[random.below(3)];
    std::vector<Edge> edges(random.below(std::size_t{4} * size));
    for (auto& edge : edges) {
        edge = {random.below(size), random.below(size), unit * random.below(100)};
    }
    return edges;
}

Graph random_traffic(std::uint32_t most, Random& random) {
    const auto size = 1 + random.below(most);
    std::vector<double> loads(random.below(2) == 0 ? 0 : size);
    std::ranges::generate(loads, [&] { return random.below(20) == 0 ? 500 : random.below(30); });
    return {size, random_edges(size, random), loads};
}

Fabric random_fabric(Random& random) {
    if (random.below(2) == 0) {
        Counts sides(1 + random.below(3));
        std::ranges::generate(sides, [&] { return 1 + random.below(4); });
        return {sides, random.below(2) == 0};
    }
    const auto size = 1 + random.below(20);
    std::vector<Edge> links;
    for (std::uint32_t vertex = 1; vertex < size; ++vertex) {
        links.push_back({vertex, random.below(vertex), 1.0 + random.below(9)});
        links.push_back({vertex, random.below(size), 1.0 + random.below(9)});
    }
    return Fabric(Graph(size, links));
}

// Of any kind, and often with holes. Its distances need not rise.
Machine random_machine(Random& random) {
    Counts sizes(1 + random.below(3));
    std::ranges::generate(sizes, [&] { return 1 + random.below(5); });
    std::vector<double> distances(sizes.size());
    std::ranges::generate(distances, [&] { return random.below(50); });
    auto machine = random.below(2) == 0 ? on_fabric(random_fabric(random), 1 + random.below(3))
                                        : tree(sizes, distances);
    auto kept = shuffled(machine.size(), random);
    kept.resize(random.below(2) == 0 ? kept.size() : 1 + random.below(kept.size()));
    std::ranges::sort(kept);
    return restricted(machine, kept);
}

double most_load(const Graph& traffic, const Machine& machine, const Placement& placement) {
    std::vector<double> loads(machine.size());
    for (std::uint32_t rank = 0; rank < traffic.size(); ++rank) {
        loads.at(placement.at(rank)) += traffic.size() > machine.size() ? traffic.loads()[rank] : 1;
    }
    return std::ranges::max(loads);
}

double default_cost(const Graph& traffic, const Machine& machine) {
    return cost_of(traffic, machine, place_multisection({traffic, machine}));
}

TEST(Graph, AddsBothDirectionsAndDropsLoops) {
    const Graph graph(3, std::vector<Edge>{{2, 0, 1}, {0, 2, 2}, {1, 1, 9}, {0, 1, 0}});
    EXPECT_EQ(graph.edge_count(), 1U);
    EXPECT_EQ(graph.arcs(2)[0], (Arc{0, 3}));
    EXPECT_THROW(Graph(2, std::vector<Edge>{{0, 2, 1}}), std::invalid_argument);
    EXPECT_THROW(Graph(2, std::vector<Edge>{{0, 1, -1}}), std::invalid_argument);
}

TEST(Fabric, RoutesFollowLinksAndAreAsLongAsTheDistance) {
    Random random(1);
    for (int round = 0; round < 300; ++round) {
        const auto fabric = random_fabric(random);
        const auto path = fabric.route(random.below(fabric.size()), random.below(fabric.size()));
        double length = 0;
        for (std::size_t hop = 1; hop < path.size(); ++hop) {
            const auto links = fabric.links_at(path[hop - 1]);
            const auto link = std::ranges::find(links, path[hop], &Arc::to);
            ASSERT_NE(link, links.end());
            length += link->weight;
        }
        ASSERT_EQ(length, fabric.distance(path.front(), path.back()));
    }
    EXPECT_EQ(Fabric({5, 4}, false).distance(0, 19), 7);
    EXPECT_EQ(Fabric({5, 4}, true).distance(0, 19), 2);
    EXPECT_THROW(Fabric(Graph(3, std::vector<Edge>{{0, 1}})), std::invalid_argument);
}

TEST(Quality, OfAWorkedExample) {
    const Graph traffic(4, std::vector<Edge>{{0, 1, 5}, {1, 2, 3}, {0, 3, 2}}, {1, 1, 1, 5});
    const auto on_tree = quality_of(traffic, tree({2, 2}, {1, 10}), {0, 1, 2, 3});
    EXPECT_EQ(on_tree.cost, 55);
    EXPECT_EQ(on_tree.volume, 10);
    EXPECT_THAT(on_tree.cut, ElementsAre(5, 5));
    EXPECT_EQ(on_tree.max_dilation, 10);
    EXPECT_EQ(on_tree.mean_dilation, 7);
    EXPECT_EQ(on_tree.congestion, 50);
    EXPECT_EQ(on_tree.load_balance, 0.4);
    // The edge from 0 to 3 shares each link of the line.
    const auto on_line = quality_of(traffic, on_fabric({{4}, false}, 1), {0, 1, 2, 3});
    EXPECT_EQ(on_line.cost, 14);
    EXPECT_EQ(on_line.congestion, 7);
}

TEST(Strategies, TheLaunchersDefaults) {
    const Graph traffic(5, {});
    const auto machine = restricted(tree({3, 2}, {1, 10}), Counts{0, 3, 4, 5});
    EXPECT_THAT(place_linear({traffic, machine}), ElementsAre(0, 0, 1, 2, 3));
    EXPECT_THAT(place_round_robin({traffic, machine}), ElementsAre(0, 1, 2, 3, 0));
    EXPECT_THAT(place_round_robin({traffic, tree({3, 2}, {1, 10})}), ElementsAre(0, 3, 1, 4, 2));
}

TEST(Strategies, PlaceAnyGraphOnAnyMachineEvenlyAndRepeatably) {
    ASSERT_EQ(strategies().size(), 6U);
    for (std::uint64_t seed = 0; seed < 600; ++seed) {
        Random random(seed);
        const auto traffic = random_traffic(seed % 10 == 0 ? 200 : 40, random);
        const auto machine = random_machine(random);
        const auto& loads = traffic.loads();
        // Graham's bound for giving each rank to the emptiest slot.
        const double bound = std::accumulate(loads.begin(), loads.end(), 0.0) / machine.size() +
                             std::ranges::max(loads);
        for (const auto& strategy : strategies()) {
            SCOPED_TRACE(std::string(strategy.name) + ", seed " + std::to_string(seed));
            const auto placement = strategy.place({traffic, machine, {}, seed, Effort::quick, 1});
            ASSERT_EQ(placement.size(), traffic.size());
            const double most = most_load(traffic, machine, placement);
            if (traffic.size() <= machine.size()) {
                ASSERT_EQ(most, 1);
            } else if (strategy.place != place_linear && strategy.place != place_round_robin) {
                ASSERT_LE(most, 1.03 * bound);
            }
            ASSERT_EQ(placement, strategy.place({traffic, machine, {}, seed, Effort::quick, 3}));
        }
    }
}

TEST(Strategies, AllButTheLaunchersFindMostOfAGridsStructure) {
    const auto traffic = shuffled_grid({12, 12});
    const Graph ring(6, std::vector<Edge>{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}});
    Counts uneven(144);
    std::iota(uneven.begin(), uneven.end(), 20);
    for (const auto& machine :
         {tree({4, 9, 4}, {1, 10, 100}), restricted(tree({4, 9, 5}, {1, 10, 100}), uneven),
          on_fabric({{3, 3}, true}, 16), on_fabric({{12, 12}, false}, 1),
          on_fabric(Fabric(ring), 24), tree({3, 4}, {1, 10})}) {
        const double unplanned = cost_of(traffic, machine, place_linear({traffic, machine}));
        for (const auto& strategy : strategies().subspan(2)) {
            EXPECT_LT(cost_of(traffic, machine, strategy.place({traffic, machine})), unplanned / 2)
                << strategy.name;
        }
    }
}

TEST(Multisection, IsNeverWorseThanThePresentPlacementAndNearTheBestOfAll) {
    double found_sum = 0;
    int count = 0;
    for (std::uint64_t seed = 0; count < 100; ++seed) {
        Random random(seed);
        const auto machine = random_machine(random);
        if (machine.size() < 4 || machine.size() > 7) {
            continue;
        }
        const Graph traffic(machine.size(), random_edges(machine.size(), random));
        auto best = place_linear({traffic, machine});
        double least = cost_of(traffic, machine, best);
        for (auto each = best; std::ranges::next_permutation(each).found;) {
            if (const double cost = cost_of(traffic, machine, each); cost < least) {
                least = cost;
                best = each;
            }
        }
        ASSERT_EQ(place_multisection({traffic, machine, best}), best) << seed;
        found_sum += least > 0 ? default_cost(traffic, machine) / least : 1;
        ++count;
    }
    EXPECT_LT(found_sum / count, 1.01);
}

TEST(Multisection, FindsNestedCubes) {
    // Of the 1,344 edges, 12 lie in each of 64 small cubes, and 64 in each of 3 middle planes.
    EXPECT_EQ(default_cost(shuffled_grid({8, 8, 8}), tree({8, 8, 8}, {1, 10, 100})),
              768 + 384 * 10 + 192 * 100);
}

TEST(Multisection, LaysAGridOnAMeshOfItsShape) {
    EXPECT_EQ(default_cost(shuffled_grid({6, 6}), on_fabric({{6, 6}, false}, 1)), 60);
    // Squares of 4, with 48 edges between neighbouring squares.
    EXPECT_EQ(default_cost(shuffled_grid({8, 8}), on_fabric({{4, 4}, true}, 4)), 64 * 0.25 + 48);
}

TEST(Multisection, FillsFewHostsOfALargeMachine) {
    EXPECT_EQ(default_cost(shuffled_grid({4, 4}), tree({8, 50}, {1, 10})), 20 + 4 * 10);
}

TEST(Multisection, BalancesLoadsAndStillKeepsNeighboursTogether) {
    std::vector<double> loads(400);
    Random random(3);
    std::ranges::generate(loads, [&] { return 1 + random.below(9); });
    const auto traffic = shuffled_grid({20, 20}, loads);
    const auto machine = tree({4, 4}, {1, 10});
    const auto quality = quality_of(traffic, machine, place_multisection({traffic, machine}));
    EXPECT_GT(quality.load_balance, 0.96);
    // Squares, which ignore the loads, cost 480.
    EXPECT_LT(quality.cost, 480 * 1.15);
}

TEST(Multisection, DependsOnItsSeed) {
    const auto traffic = shuffled_grid({10, 10});
    const auto machine = tree({10, 10}, {1, 10});
    EXPECT_NE(place_multisection({traffic, machine, {}, 1, Effort::quick}),
              place_multisection({traffic, machine, {}, 2, Effort::quick}));
}

}  // namespace
}  // namespace foamscope::mapping
