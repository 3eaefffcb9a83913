#include "analysis/predict/traffic.h"

#include <algorithm>
#include <cmath>

namespace foamscope::analysis::predict {
namespace {

// OpenFOAM's default maxIter.
constexpr double most_iterations = 1000;
// GAMG halves the cells from level to level, down to so many on each rank.
constexpr double coarsest_cells = 10;
// For each solve, outside its iterations: gradients, boundary values, norms and bounds.
constexpr double reductions_of_solve = 5;
constexpr double exchanges_of_solve = 4;
constexpr double values_of_solve = 10;
// A solver's call finds colder caches than a ping-pong does.
constexpr double call_s = 0.5e-6;
constexpr double cold_latency = 1.4;

// Faces that compact parts of a cube or a square share, counted from both sides.
double cut_faces(double cells, double parts, double dimensions) {
    return 2 * dimensions * (std::pow(parts, 1 / dimensions) - 1) *
           std::pow(cells, 1 - 1 / dimensions);
}

// Irregular parts have some 6 neighbours in a plane and 12 in space, but fewer at the boundary.
double neighbours(double parts, double dimensions) {
    const double inner = 6 * (dimensions - 1);
    return std::min(parts - 1, inner * (1 - std::pow(parts, -1 / dimensions)));
}

Traffic estimated_traffic(const Sample& sample, const Shape& shape) {
    const double ranks = shape.ranks;
    const double levels = std::max(std::log2(shape.cells / ranks / coarsest_cells), 1.0);
    // PCG solves the coarsest level, whose cells grow with the ranks.
    const double coarsest = std::pow(coarsest_cells * ranks, 1 / sample.dimensions);
    double reductions = reductions_of_solve * sample.shape.steps;
    double exchanges = exchanges_of_solve * sample.shape.steps;
    double values = values_of_solve * sample.shape.steps;
    for (const auto& solver : sample.solvers) {
        const double iterations = iterations_at(sample, solver, shape);
        const auto& kind = solver.kind;
        reductions += reductions_of_solve * solver.solves;
        exchanges += exchanges_of_solve * solver.solves;
        values += values_of_solve * solver.solves;
        if (kind.is_multigrid) {
            reductions += iterations * (levels + kind.reductions * coarsest);
            exchanges += iterations * (kind.exchanges * levels + coarsest);
            // A halo shrinks more slowly than its level.
            values += iterations * kind.exchanges * 3;
        } else {
            reductions += iterations * kind.reductions;
            exchanges += iterations * kind.exchanges;
            values += iterations * kind.exchanges;
        }
    }
    return {reductions, exchanges * neighbours(ranks, sample.dimensions),
            values * sizeof(double) * cut_faces(shape.cells, ranks, sample.dimensions) / ranks};
}

}  // namespace

double iterations_at(const Sample& sample, const SolverSample& solver, const Shape& shape) {
    const auto splitting = [&](double ranks) {
        return 1 + solver.kind.rank_growth * std::log2(ranks);
    };
    const double refinement = std::pow(shape.cells / sample.shape.cells, 1 / sample.dimensions);
    return std::min(solver.iterations * std::pow(refinement, solver.kind.mesh_power) *
                        splitting(shape.ranks) / splitting(sample.shape.ranks),
                    std::max(most_iterations * solver.solves, solver.iterations));
}

Traffic traffic_at(const Sample& sample, const Shape& shape) {
    if (shape.ranks == 1) {
        return {};
    }
    auto traffic = estimated_traffic(sample, shape);
    if (sample.traffic) {
        const auto own = estimated_traffic(sample, sample.shape);
        traffic.reductions *= sample.traffic->reductions / own.reductions;
        traffic.messages *= sample.traffic->messages / own.messages;
        traffic.bytes *= sample.traffic->bytes / own.bytes;
    }
    return traffic;
}

Transfer transfer_at(const Sample& sample, const Shape& shape, const Link& within,
                     const Link& between) {
    if (shape.ranks == 1) {
        return {};
    }
    const auto traffic = traffic_at(sample, shape);
    const double hosts = shape.hosts();
    const double sharing = shape.ranks_per_host;
    const double dimensions = sample.dimensions;
    const double leaving =
        cut_faces(shape.cells, hosts, dimensions) / cut_faces(shape.cells, shape.ranks, dimensions);
    // An exchange lasts until its slowest message has come, however few leave the host.
    const double slow_messages =
        hosts > 1 ? traffic.messages * std::max(leaving, 1 / neighbours(shape.ranks, dimensions))
                  : 0;
    // A link goes on carrying bytes while the ranks pay for their next calls.
    const auto on = [&](const Link& link, double parties, double messages, double bytes) {
        const double calls = traffic.reductions * std::ceil(std::log2(parties)) + messages;
        return std::hypot(calls * (cold_latency * link.latency_s + call_s),
                          bytes / link.bytes_per_s);
    };
    // The ranks of a host share its link.
    return {on(within, sharing, traffic.messages - slow_messages, traffic.bytes * (1 - leaving)),
            on(between, hosts, slow_messages, traffic.bytes * leaving * sharing)};
}

}  // namespace foamscope::analysis::predict
