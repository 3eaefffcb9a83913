// What one iteration of each of OpenFOAM's linear solvers reads and sends. All are estimates, from
// the loops of each method in double precision with 32-bit labels.
#pragma once

#include <string_view>

#include "analysis/profile.h"

namespace foamscope::analysis {

struct SolverKind {
    double face_passes = 0;  ///< Over the off-diagonal coefficients and their addresses.
    double cell_passes = 0;  ///< Reads and writes of a whole field.
    double reductions = 0;
    double exchanges = 0;
    /// Iterations go with this power of the cells along one side of the mesh.
    double mesh_power = 0;
    double rank_growth = 0;  ///< More iterations, as a share, for each doubling of the ranks.
    bool is_multigrid = false;
};

/// By the name in the log, such as "DICPCG". One that is unknown is taken for PCG.
SolverKind solver_kind(std::string_view solver);

/// What starting a solve costs, in iterations.
inline constexpr double iterations_to_start = 1.5;

/// Internal faces for each cell: as recorded, or else those of a hexahedral mesh.
double faces_per_cell(const Profile& profile);

/// For each cell: the bytes that one iteration moves, and those that a solve keeps going over.
double iteration_bytes(const SolverKind& kind, double faces_per_cell);
double matrix_bytes(double faces_per_cell);

/// The share of the traffic that comes from memory: none while the data fill under half of the
/// cache, and all from four times its size.
double missed_share(double data_bytes, double cache_bytes);

}  // namespace foamscope::analysis
