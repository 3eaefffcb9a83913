#include "analysis/predict/sample.h"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "analysis/calibration.h"
#include "analysis/findings/review.h"

namespace foamscope::analysis::predict {
namespace {

void add_hosts(const rules::Review& review, Sample& sample) {
    for (const auto& host : review.hosts) {
        sample.shared_cores |= !host.crowded.empty();
        if (host.ranks.size() < sample.shape.ranks_per_host) {
            continue;
        }
        sample.shape.ranks_per_host = static_cast<std::uint32_t>(host.ranks.size());
        sample.host_cores = static_cast<std::uint32_t>(
            host.cores > 0 ? std::min<std::uint64_t>(host.cores, 4096) : host.ranks.size());
        if (const auto facts = review.profile.hosts.find(host.name);
            facts != review.profile.hosts.end()) {
            sample.cache_bytes = cache_bytes_in(rules::text_of(facts->second, "topology_xml"));
        }
    }
    sample.shared_cores |= !rules::starved_ranks(review.profile).empty();
}

// The share of its time for which the mean rank had a core.
double share_on_core(const rules::Review& review) {
    return rules::spread_of(review.balance.ranks,
                            [](const rules::RankWork& rank) {
                                const auto& usage = rank.rank->usage;
                                return std::clamp(
                                    rules::ratio(usage.cpu_s.value_or(usage.wall_s), usage.wall_s),
                                    0.01, 1.0);
                            })
        .mean();
}

void add_work(const rules::Review& review, Sample& sample) {
    const double ranks = sample.shape.ranks;
    const double on_core = sample.shared_cores ? share_on_core(review) : 1;
    std::map<format::Equation, SolverSample> solvers;
    double busy_s = 0;
    for (const auto& rank : review.balance.ranks) {
        const auto& usage = rank.rank->usage;
        const double own_s = usage.time.compute_s + usage.time.io_s;
        // A rank that yields while it waits loses its core in MPI; one that spins, anywhere.
        const double kept =
            std::max(on_core, std::min(rules::ratio(on_core * usage.wall_s, own_s), 1.0));
        const double weight = rank.scale / ranks;
        busy_s += own_s * kept * weight;
        sample.cloud_s += rank.in(format::ScopeKind::cloud).compute_s * kept * weight;
        for (const auto& [equation, solves] : rank.rank->equations) {
            auto& solver = solvers[equation];
            solver.kind = solver_kind(equation.solver);
            solver.solves += static_cast<double>(solves.solves) * weight;
            solver.iterations += static_cast<double>(solves.iterations) * weight;
            solver.compute_s += std::max(solves.time_s - solves.mpi_s, 0.0) * kept * weight;
        }
    }
    sample.other_s = busy_s - sample.cloud_s;
    for (const auto& [equation, solver] : solvers) {
        if (solver.solves > 0) {
            sample.solvers.push_back(solver);
            sample.other_s -= solver.compute_s;
        }
    }
    sample.other_s = std::max(sample.other_s, 1e-3 * sample.wall_s);
    if (sample.shape.ranks > 1) {
        const auto& network = review.network;
        sample.traffic = {network.reductions, network.messages, network.bytes};
        if (!sample.shared_cores) {
            const double mpi_s = std::max(sample.wall_s - busy_s, 0.0);
            sample.transfer_s = mpi_s * network.transfer_share;
            sample.waiting_s = mpi_s - *sample.transfer_s;
        }
    }
}

}  // namespace

double Sample::length_of(double steps) const {
    const auto sum = [&](std::size_t first, std::size_t end) {
        return std::accumulate(step_s.begin() + static_cast<std::ptrdiff_t>(first),
                               step_s.begin() + static_cast<std::ptrdiff_t>(end), 0.0);
    };
    const auto known = step_s.size();
    if (static_cast<double>(known) != shape.steps || sum(0, 1) <= 0) {
        return steps / shape.steps;
    }
    if (steps <= shape.steps) {
        return sum(0, static_cast<std::size_t>(steps)) / sum(0, known);
    }
    const auto half = known / 2;
    const double pace_s = sum(half, known) / static_cast<double>(known - half);
    return 1 + (steps - shape.steps) * pace_s / sum(0, known);
}

Sample sample_of(const Diagnosis& diagnosis) {
    const auto& profile = diagnosis.profile;
    const auto refuse = [&](const std::string& cause) {
        throw std::runtime_error(profile.path + ": cannot predict from it: " + cause);
    };
    if (diagnosis.overview.steps.value_or(0) == 0 || diagnosis.overview.wall_s.value_or(0) <= 0) {
        refuse("it has no time steps; record an OpenFOAM solver with the function object");
    }
    if (profile.ranks.size() < profile.rank_count) {
        refuse(fmt::format("it has only {} of its {}", count(profile.ranks.size()),
                           counted(profile.rank_count, "rank")));
    }
    const rules::Review review(diagnosis);
    if (review.balance.cells.sum < 1) {
        refuse("it has no count of cells");
    }
    Sample sample;
    sample.path = profile.path;
    sample.program = rules::text_of(profile.run, "program");
    sample.shape = {std::round(review.balance.cells.sum), static_cast<double>(review.steps),
                    profile.rank_count, 1};
    sample.dimensions = review.dimensions();
    sample.faces_per_cell = faces_per_cell(profile);
    sample.wall_s = review.wall_s;
    sample.cells_change = review.balance.cells_change;
    for (const auto& step : profile.series) {
        sample.step_s.push_back(step.wall_s);
    }
    add_hosts(review, sample);
    add_work(review, sample);
    return sample;
}

}  // namespace foamscope::analysis::predict
