#include "analysis/predict/model.h"

#include <algorithm>
#include <cmath>

#include "analysis/predict/traffic.h"

namespace foamscope::analysis::predict {
namespace {

// Making fields, looking up settings and the log cost each rank as much as so many cells.
constexpr double fixed_cells = 250;
// Assembly goes over all the fields of a case, and moves fewer bytes in a second than a solver.
constexpr double assembly_bytes_per_cell = 1000;
constexpr double assembly_bytes_per_s = 3e9;
// The share of their work that two ranks wait for each other, if no capture says.
constexpr double usual_waiting = 0.05;

// What is assumed without a file: a server of today, on a fast fabric.
Link shared_memory() { return {"host", 1, 0.4e-6, 5e9}; }
Link fast_fabric() { return {"machine", 2, 2e-6, 10e9}; }

Link link_of(const Calibration* machine, std::uint32_t hosts) {
    const auto measured = machine != nullptr ? machine->link_for(hosts) : std::nullopt;
    return measured.value_or(hosts > 1 ? fast_fabric() : shared_memory());
}

// A host's memory, as one of its ranks finds it.
struct Memory {
    double bytes_per_s = 0;
    double cache_cells = 0;  ///< Its bytes of cache for each cell.

    Memory(const Sample& sample, const Shape& shape, const Calibration* machine) {
        const double sharing = shape.ranks_per_host;
        const double cores = std::max<double>(sample.host_cores, sharing);
        // Where the samples' host is too small for the ranks, a larger one of its kind is meant.
        double cache_bytes = sample.cache_bytes.value_or(2e6 * sample.host_cores) *
                             std::max(std::sqrt(cores / sample.host_cores), 1.0);
        bytes_per_s = std::min(20e9, std::max(40e9, 4e9 * cores) / sharing);
        if (machine != nullptr) {
            bytes_per_s = machine->bandwidth(sharing) / sharing;
            cache_bytes =
                machine->cache_bytes ? static_cast<double>(*machine->cache_bytes) : cache_bytes;
        }
        cache_cells = cache_bytes / (sharing * shape.cells / shape.ranks);
    }

    [[nodiscard]] double time_s(double bytes, double bytes_per_cell) const {
        return bytes * missed_share(bytes_per_cell, cache_cells) / bytes_per_s;
    }
};

// A core and its memory overlap, so their times add as the sides of a right angle.
double with_memory(double measured_s, double memory_then_s, double memory_now_s) {
    const double bound_s = std::min(memory_then_s, 0.9 * measured_s);
    const double core_s = std::sqrt(measured_s * measured_s - bound_s * bound_s);
    return std::hypot(core_s, memory_now_s * (memory_then_s > 0 ? bound_s / memory_then_s : 1));
}

void add_compute(const Sample& sample, const Shape& shape, const Machines& machines,
                 Estimate& result) {
    const Memory then(sample, sample.shape, machines.recorded ? &*machines.recorded : nullptr);
    const Memory now(sample, shape, machines.target());
    const double cells_then = sample.shape.cells / sample.shape.ranks;
    const double cells_now = shape.cells / shape.ranks;
    const auto add = [&](double measured_s, double growth, double bytes, double bytes_per_cell) {
        const double time_s = with_memory(measured_s, then.time_s(bytes, bytes_per_cell),
                                          now.time_s(bytes, bytes_per_cell));
        result.compute_s += growth * time_s;
        result.memory_s += growth * (time_s - measured_s);
    };
    const double growth = (cells_now + fixed_cells) / (cells_then + fixed_cells);
    for (const auto& solver : sample.solvers) {
        const double start = iterations_to_start * solver.solves;
        const double passes = start + solver.iterations;
        add(solver.compute_s, growth * (start + iterations_at(sample, solver, shape)) / passes,
            passes * cells_then * iteration_bytes(solver.kind, sample.faces_per_cell),
            matrix_bytes(sample.faces_per_cell));
    }
    add(sample.other_s, growth, sample.other_s * assembly_bytes_per_s, assembly_bytes_per_cell);
    result.compute_s += sample.cloud_s * sample.shape.ranks / shape.ranks;
}

// The latest of many ranks is later than the latest of few, as the root of their logarithm.
double waiting_share(const Sample& sample, const Shape& shape) {
    const double spread = std::sqrt(std::log2(shape.ranks));
    if (!sample.transfer_s) {
        return usual_waiting * spread;
    }
    const double busy_s =
        std::max(sample.wall_s - sample.waiting_s - *sample.transfer_s, sample.other_s);
    return sample.waiting_s / busy_s * spread / std::sqrt(std::log2(sample.shape.ranks));
}

double transfer_time(const Sample& sample, const Shape& shape, const Machines& machines) {
    const auto on = [&](const Shape& run, const Calibration* machine) {
        return transfer_at(sample, run, link_of(machine, 1),
                           link_of(machine, std::max(run.hosts(), 2U)));
    };
    const auto* recorded = machines.recorded ? &*machines.recorded : nullptr;
    auto wanted = on(shape, machines.target());
    const auto own = on(sample.shape, recorded);
    if (!sample.transfer_s || own.total_s() <= 0) {
        return wanted.total_s();
    }
    if (sample.shape.hosts() == 1) {
        // What the calls cost beyond the model stays with them, on whatever link.
        const auto near = link_of(recorded, 1);
        const double excess = *sample.transfer_s / own.total_s() - 1;
        return std::max(
            wanted.total_s() + excess * transfer_at(sample, shape, near, near).total_s(),
            wanted.total_s() * std::min(1 + excess, 1.0));
    }
    // What one network cost beyond the model says nothing of another.
    if (!machines.other && own.between_hosts_s > 0) {
        wanted.between_hosts_s *=
            std::max(*sample.transfer_s - own.within_hosts_s, *sample.transfer_s / 2) /
            own.between_hosts_s;
    }
    return wanted.total_s();
}

// Each term is one standard deviation, as a share of the time.
double doubt_of(const Sample& sample, const Shape& shape, const Machines& machines,
                const Estimate& result) {
    const auto doublings = [](double to, double from) { return std::abs(std::log2(to / from)); };
    const double total_s = result.total_s();
    const double rank_steps = doublings(shape.ranks, sample.shape.ranks);
    const bool is_same_network =
        sample.transfer_s && !machines.other && (shape.hosts() > 1) == (sample.shape.hosts() > 1);
    const double link_doubt = shape.hosts() > 1 && assumes_network(sample, machines) ? 1.0
                              : is_same_network ? std::min(0.1 + 0.1 * rank_steps, 0.5)
                                                : 0.5;
    const auto* target = machines.target();
    const bool is_other_processor =
        machines.other && (!machines.recorded || machines.recorded->cpu_model != target->cpu_model);
    double squares = 0;
    for (const double term :
         {sample.shared_cores ? 0.25 : noise, 0.07 * std::sqrt(rank_steps),
          0.1 * doublings(shape.cells, sample.shape.cells),
          0.07 *
              std::sqrt(doublings(std::max(shape.steps, sample.shape.steps), sample.shape.steps)),
          link_doubt * result.transfer_s / total_s,
          std::min((target != nullptr ? 0.4 : 0.8) * std::abs(result.memory_s) / total_s, 0.5),
          rank_steps > 0
              ? 0.5 * (result.waiting_s + sample.cloud_s / sample.wall_s * total_s) / total_s
              : 0,
          is_other_processor ? 0.25 : 0}) {
        squares += term * term;
    }
    return std::sqrt(squares);
}

}  // namespace

bool assumes_network(const Sample& sample, const Machines& machines) {
    const auto* target = machines.target();
    return (target == nullptr || !target->link_for(2)) &&
           (sample.shape.hosts() == 1 || !sample.transfer_s || machines.other);
}

Estimate estimate(const Sample& sample, const Shape& shape, const Machines& machines) {
    Estimate result;
    add_compute(sample, shape, machines, result);
    result.waiting_s = result.compute_s * waiting_share(sample, shape);
    result.transfer_s = transfer_time(sample, shape, machines);
    result.doubt = doubt_of(sample, shape, machines, result);
    const double length = sample.length_of(shape.steps);
    for (auto* time_s :
         {&result.compute_s, &result.waiting_s, &result.transfer_s, &result.memory_s}) {
        *time_s *= length;
    }
    return result;
}

}  // namespace foamscope::analysis::predict
