#include "analysis/solver_work.h"

#include <algorithm>
#include <cmath>

namespace foamscope::analysis {
namespace {

// A coefficient, and the two cells that it joins.
constexpr double face_bytes = 16;
constexpr double value_bytes = 8;

}  // namespace

SolverKind solver_kind(std::string_view solver) {
    const auto has = [&](std::string_view part) {
        return solver.find(part) != std::string_view::npos;
    };
    // The coarse levels of GAMG together are as large as the finest.
    if (has("GAMG")) {
        return {9, 60, 3, 4, 0.4, 0.05, true};
    }
    if (solver == "diagonal") {
        return {};
    }
    if (has("smooth")) {
        return {2.5, 14, 1, 2, 0.4, 0.01};
    }
    if (has("PBiCG")) {
        return {6, 40, has("Stab") ? 6.0 : 3.0, 2, 0.4, 0.03};
    }
    if (has("none") || has("diagonal")) {
        return {1, 19, 3, 1, 0.9, 0};
    }
    return {3, 22, has("FPCG") || has("PPC") ? 2.0 : 3.0, 1, 0.9, 0.08};
}

double faces_per_cell(const Profile& profile) {
    double faces = 0;
    double cells = 0;
    for (const auto& [number, rank] : profile.ranks) {
        faces += static_cast<double>(rank.usage.internal_faces.value_or(0));
        cells += static_cast<double>(rank.usage.cells.value_or(0));
    }
    if (faces > 0 && cells > 0) {
        return faces / cells;
    }
    return fact(profile.run, "dimensions") == "2" ? 2 : 3;
}

double iteration_bytes(const SolverKind& kind, double faces_per_cell) {
    return kind.face_passes * face_bytes * faces_per_cell + kind.cell_passes * value_bytes;
}

double matrix_bytes(double faces_per_cell) {
    constexpr double fields = 7;
    return face_bytes * faces_per_cell + fields * value_bytes;
}

double missed_share(double data_bytes, double cache_bytes) {
    return std::clamp((std::log2(data_bytes / cache_bytes) + 1) / 3, 0.0, 1.0);
}

}  // namespace foamscope::analysis
