// usage: mpirun -n 2 particle_speed ROUNDS PARTICLES...
// Prints "operation,particles,way,seconds" for each round, in which all ways take turns.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <random>
#include <string>

#include "comm/particles/benchmarks/by_hand.h"

/// An ion with private data, which does not travel.
template <std::size_t Bytes>
struct Laden : Ion {
    std::array<char, Bytes> left_out;
};

template <std::size_t Bytes>
struct foamscope::particles::Description<Laden<Bytes>> : Description<Ion> {};

namespace {

using foamscope::particles::Exchange;
using foamscope::particles::Method;

enum class Pattern { send, broadcast, migrate };

struct Operation {
    const char* name;
    Pattern pattern;
    double leaving = 0;
};

struct Task {
    Operation operation;
    std::size_t particles;
    int rank;
};

template <typename Particle>
struct Way {
    const char* name;
    std::function<void(std::vector<Particle>&, int step)> run;
};

template <typename Particle>
Way<Particle> way_of(const char* name, const Task& task, const auto& exchange) {
    return {name, [task, exchange](std::vector<Particle>& ions, int step) {
                const int rank = task.rank;
                if (task.operation.pattern == Pattern::migrate) {
                    // Positions are random, so a window on them picks particles at random.
                    const double leaving = task.operation.leaving;
                    const double from = (1 - leaving) * (step % 10) / 9;
                    exchange->migrate(ions, [=](const Ion& ion) {
                        return std::abs(ion.position[0] - from - leaving / 2) <= leaving / 2
                                   ? 1 - rank
                                   : rank;
                    });
                } else if (task.operation.pattern == Pattern::broadcast) {
                    exchange->broadcast(ions, step % 2);
                } else if (step % 2 == rank) {
                    exchange->send(ions, 1 - rank);
                } else {
                    exchange->receive(ions, 1 - rank);
                }
            }};
}

template <typename Particle>
std::vector<Way<Particle>> ways_of(const Task& task) {
    std::vector<Way<Particle>> ways;
    for (const auto method : {Method::automatic, Method::bytes, Method::datatype, Method::pack}) {
        ways.push_back(way_of<Particle>(name_of(method), task,
                                        std::make_shared<Exchange<Particle>>(
                                            MPI_COMM_WORLD, std::vector{1 - task.rank}, method)));
    }
    if constexpr (std::is_same_v<Particle, Ion>) {
        const int rank = task.rank;
        ways.push_back(way_of<Ion>("structs", task, std::make_shared<ByHand<WholeStructs>>(rank)));
        ways.push_back(
            way_of<Ion>("memcpy", task, std::make_shared<ByHand<Buffered<Memcpy>>>(rank)));
        ways.push_back(
            way_of<Ion>("each", task, std::make_shared<ByHand<Buffered<MpiPack>>>(rank)));
    }
    return ways;
}

template <typename Particle>
std::vector<Particle> random_particles(const Task& task) {
    std::mt19937_64 random(task.particles + static_cast<std::size_t>(task.rank));
    std::vector<Particle> ions(task.particles);
    for (auto& ion : ions) {
        ion.position[0] = std::uniform_real_distribution<>()(random);
        ion.charge = static_cast<int>(random() % 1000);
    }
    return ions;
}

template <typename Particle>
void measure(const Task& task, int rounds) {
    auto ways = ways_of<Particle>(task);
    const auto start = random_particles<Particle>(task);
    const auto steps = static_cast<int>(4 + 40'000 / (task.particles + 40));
    const auto same = [](const Ion& one, const Ion& other) {
        return one.position == other.position && one.charge == other.charge;
    };
    // All ways work in the same memory, and start from the same particles.
    std::vector<Particle> ions;
    std::vector<Particle> expected;
    std::mt19937 order(static_cast<unsigned>(rounds));
    for (int round = -1; round < rounds; ++round) {
        std::shuffle(ways.begin(), ways.end(), order);
        for (const auto& way : ways) {
            ions = start;
            way.run(ions, 0);
            way.run(ions, 1);
            MPI_Barrier(MPI_COMM_WORLD);
            const double begin = MPI_Wtime();
            for (int step = 0; step < steps; ++step) {
                way.run(ions, step + 2);
            }
            MPI_Barrier(MPI_COMM_WORLD);
            const double seconds = (MPI_Wtime() - begin) / steps;
            if (round >= 0 && task.rank == 0) {
                std::printf("%s,%zu,%s,%g\n", task.operation.name, task.particles, way.name,
                            seconds);
            } else if (round < 0 && &way == &ways.front()) {
                expected = ions;
            } else if (round < 0 && !std::ranges::equal(ions, expected, same)) {
                std::fprintf(stderr, "%s ends with other particles\n", way.name);
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int index = 2; index < argc; ++index) {
        const int rounds = std::stoi(argv[1]);
        const std::size_t particles = std::stoul(argv[index]);
        for (const auto& operation : {Operation{"send", Pattern::send},
                                      {"broadcast", Pattern::broadcast},
                                      {"migrate 10%", Pattern::migrate, 0.1},
                                      {"migrate all", Pattern::migrate, 1}}) {
            measure<Ion>({operation, particles, rank}, rounds);
        }
        measure<Laden<8>>({{"send 60 of 72 B", Pattern::send}, particles, rank}, rounds);
        measure<Laden<360>>({{"send 60 of 424 B", Pattern::send}, particles, rank}, rounds);
    }
    MPI_Finalize();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
