// One capture, reduced to what the model scales.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diagnosis.h"
#include "analysis/solver_work.h"

namespace foamscope::analysis::predict {

/// The size of a run, and how it lies on hosts.
struct Shape {
    double cells = 1;
    double steps = 1;
    std::uint32_t ranks = 1;
    std::uint32_t ranks_per_host = 1;  ///< On the fullest; at most `ranks`.

    [[nodiscard]] std::uint32_t hosts() const {
        return (ranks + ranks_per_host - 1) / ranks_per_host;
    }
};

struct SolverSample {
    SolverKind kind;
    double solves = 0;
    double iterations = 0;
    double compute_s = 0;
};

/// Of one rank.
struct Traffic {
    double reductions = 0;
    double messages = 0;
    double bytes = 0;
};

/// Times are means over the ranks, for the whole capture. They add up to about `wall_s`.
struct Sample {
    std::string path;
    std::string program;
    Shape shape;
    double dimensions = 3;
    double faces_per_cell = 3;
    std::uint32_t host_cores = 1;
    std::optional<double> cache_bytes;

    double wall_s = 0;
    std::vector<SolverSample> solvers;
    double cloud_s = 0;  ///< Goes with the parcels, not the cells.
    double other_s = 0;
    double waiting_s = 0;
    /// Empty for a serial run, and where ranks took turns on cores.
    std::optional<double> transfer_s;
    std::optional<Traffic> traffic;  ///< Empty for a serial run.
    std::vector<double> step_s;

    bool shared_cores = false;
    bool cells_change = false;

    /// How many times as long so many steps take. Further steps go at the last half's pace.
    [[nodiscard]] double length_of(double steps) const;
};

/// The profile needs Detail::topology to tell its caches. Throws std::runtime_error, naming the
/// capture, if it has no steps or cells, or lacks ranks.
Sample sample_of(const Diagnosis& diagnosis);

}  // namespace foamscope::analysis::predict
